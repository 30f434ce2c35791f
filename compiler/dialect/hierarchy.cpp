#include "compiler/dialect/hierarchy.h"

#include <mlir/IR/DialectImplementation.h>
#include <mlir/Interfaces/FunctionImplementation.h>

namespace irfarm::irf {
namespace {

using namespace mlir;

/// In the order of SymbolTable::Visibility.
constexpr std::array<StringRef, 3> visibilities{"public", "private", "nested"};

ParseResult parseListedLabel(AsmParser& parser, Label& label) {
  if (parser.parseSymbolName(label.name) ||
      (succeeded(parser.parseOptionalKeyword("field")) && parser.parseInteger(label.field)))
    return failure();
  SMLoc place = parser.getCurrentLocation();
  StringRef word;
  if (failed(parser.parseOptionalKeyword(&word)))
    return success();
  const auto* found = llvm::find(visibilities, word);
  if (found == visibilities.end())
    return parser.emitError(place)
           << "unknown visibility '" << word << "'; use public, private or nested";
  label.visibility = static_cast<SymbolTable::Visibility>(found - visibilities.begin());
  return success();
}

ParseResult parseLabels(AsmParser& parser, SymAttr& sym) {
  SMLoc place = parser.getCurrentLocation();
  SmallVector<Label, 1> labels;
  if (StringAttr name; succeeded(parser.parseOptionalSymbolName(name)))
    labels.push_back({name});
  else if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
             return parseListedLabel(parser, labels.emplace_back());
           }))
    return failure();
  llvm::sort(labels, [](const Label& left, const Label& right) {
    return std::pair(left.field, left.name.getValue()) <
           std::pair(right.field, right.name.getValue());
  });
  sym = parser.getChecked<SymAttr>(place, parser.getContext(), ArrayRef(labels));
  return success(static_cast<bool>(sym));
}

void printLabels(AsmPrinter& printer, Operation*, SymAttr sym) {
  ArrayRef<Label> labels = sym.getLabels();
  if (labels.size() == 1 && labels[0] == Label{labels[0].name})
    return printer.printSymbolName(labels[0].name);
  printer << '[';
  llvm::interleaveComma(labels, printer, [&](const Label& label) {
    printer.printSymbolName(label.name);
    if (label.field != 0)
      printer << " field " << label.field;
    if (label.visibility != SymbolTable::Visibility::Public)
      printer << ' ' << visibilities[static_cast<std::size_t>(label.visibility)];
  });
  printer << ']';
}

ParseResult parseModules(OpAsmParser& parser, std::optional<OpAsmParser::UnresolvedOperand>& choice,
                         ArrayAttr& modules) {
  if (succeeded(parser.parseOptionalKeyword("select")))
    return failure(parser.parseOperand(choice.emplace()) || parser.parseAttribute(modules));
  StringAttr name;
  if (parser.parseSymbolName(name))
    return failure();
  modules = parser.getBuilder().getArrayAttr(FlatSymbolRefAttr::get(name));
  return success();
}

void printModules(OpAsmPrinter& printer, Operation*, Value choice, ArrayAttr modules) {
  if (choice)
    printer << "select " << choice << ' ' << modules;
  else
    printer << modules[0];
}

bool isTopLevel(Operation* op) {
  Operation* parent = op->getParentOp();
  return isa_and_nonnull<mlir::ModuleOp>(parent) && (!parent->getParentOp() || isTopLevel(parent));
}

LogicalResult verifyTopLevel(Operation* op) {
  if (!isTopLevel(op))
    return op->emitOpError("must be at the top level of a builtin.module");
  return success();
}

LogicalResult verifyInModule(Operation* op) {
  Operation* parent = op->getParentOp();
  while (parent && isa_and_nonnull<scf::SCFDialect>(parent->getDialect()))
    parent = parent->getParentOp();
  if (!isa_and_nonnull<irf::ModuleOp>(parent))
    return op->emitOpError("must be inside an irf.module, with only scf ops between");
  return success();
}

LogicalResult verifyParts(Operation* op, SymbolRefAttr reference, bool mayBeBare) {
  std::size_t parts = reference.getNestedReferences().size() + 1;
  if (parts > 2 || (parts == 1 && !mayBeBare))
    return op->emitOpError() << "names " << reference << ", which is not of the form "
                             << (mayBeBare ? "@module or " : "") << "@module::@label";
  return success();
}

LogicalResult verifyPortAttribute(Operation* op, NamedAttribute attribute) {
  if (attribute.getName() != symAttr)
    return success();
  if (!isa<irf::ModuleOp>(op))
    return op->emitOpError("has a port label, which only an irf.module may");
  if (!isa<SymAttr>(attribute.getValue()))
    return op->emitOpError("has a port label that is not an #irf.sym");
  return success();
}

SymAttr portSym(ArrayAttr ports, unsigned port) {
  return ports ? cast<DictionaryAttr>(ports[port]).getAs<SymAttr>(symAttr) : nullptr;
}

} // namespace
} // namespace irfarm::irf

#define GET_ATTRDEF_CLASSES
#include "compiler/dialect/labels.cpp.inc"
#define GET_OP_CLASSES
#include "compiler/dialect/hierarchy.cpp.inc"

namespace irfarm::irf {

void IrfDialect::registerHierarchy() {
  addAttributes<SymAttr>();
  addOperations<
#define GET_OP_LIST
#include "compiler/dialect/hierarchy.cpp.inc" // NOLINT(readability-duplicate-include)
      >();
}

LogicalResult IrfDialect::verifyOperationAttribute(Operation* op, NamedAttribute attribute) {
  if (attribute.getName() == symAttr)
    return op->emitOpError("cannot carry 'irf.sym'; label its result with an irf.wire");
  return success();
}

LogicalResult IrfDialect::verifyRegionArgAttribute(Operation* op, unsigned, unsigned,
                                                   NamedAttribute attribute) {
  return verifyPortAttribute(op, attribute);
}

LogicalResult IrfDialect::verifyRegionResultAttribute(Operation* op, unsigned, unsigned,
                                                      NamedAttribute attribute) {
  return verifyPortAttribute(op, attribute);
}

SymbolRefAttr innerRef(StringAttr module, StringAttr label) {
  return label ? SymbolRefAttr::get(module, FlatSymbolRefAttr::get(label))
               : SymbolRefAttr::get(module);
}

Attribute SymAttr::parse(AsmParser& parser, Type) {
  SymAttr sym;
  if (parser.parseLess() || parseLabels(parser, sym) || parser.parseGreater())
    return {};
  return sym;
}

void SymAttr::print(AsmPrinter& printer) const {
  printer << '<';
  printLabels(printer, nullptr, *this);
  printer << '>';
}

LogicalResult SymAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                              ArrayRef<Label> labels) {
  if (labels.empty())
    return emitError() << "the list of labels is empty";
  llvm::SmallDenseSet<StringAttr> names;
  for (auto [at, label] : llvm::enumerate(labels)) {
    if (label.name.empty())
      return emitError() << "a label's name is empty";
    if (!names.insert(label.name).second)
      return emitError() << "the list has the label " << FlatSymbolRefAttr::get(label.name)
                         << " twice";
    if (at > 0 && labels[at - 1].field == label.field)
      return emitError() << "field " << label.field << " has two labels, "
                         << FlatSymbolRefAttr::get(labels[at - 1].name) << " and "
                         << FlatSymbolRefAttr::get(label.name);
  }
  return success();
}

ParseResult ModuleOp::parse(OpAsmParser& parser, OperationState& result) {
  auto makeType = [](Builder& builder, ArrayRef<Type> inputs, ArrayRef<Type> results,
                     function_interface_impl::VariadicFlag,
                     std::string&) { return builder.getFunctionType(inputs, results); };
  return function_interface_impl::parseFunctionOp(
      parser, result, /*allowVariadic=*/false, getFunctionTypeAttrName(result.name), makeType,
      getArgAttrsAttrName(result.name), getResAttrsAttrName(result.name));
}

void ModuleOp::print(OpAsmPrinter& printer) {
  function_interface_impl::printFunctionOp(printer, *this, /*isVariadic=*/false,
                                           getFunctionTypeAttrName(), getArgAttrsAttrName(),
                                           getResAttrsAttrName());
}

SymAttr ModuleOp::getArgumentSym(unsigned port) { return portSym(getArgAttrsAttr(), port); }

SymAttr ModuleOp::getResultSym(unsigned port) { return portSym(getResAttrsAttr(), port); }

LogicalResult ModuleOp::verify() { return verifyTopLevel(*this); }

LogicalResult OutputOp::verify() {
  ArrayRef<Type> expected = getParentOp().getResultTypes();
  if (!llvm::equal(getOperandTypes(), expected))
    return emitOpError() << "gives (" << getOperandTypes() << "), and the module's results are ("
                         << expected << ")";
  return success();
}

LogicalResult WireOp::verify() { return verifyInModule(*this); }

LogicalResult InstanceOp::verify() {
  if (getModules().empty())
    return emitOpError("names no module");
  if (!getChoice() && getModules().size() > 1)
    return emitOpError() << "names " << getModules().size() << " modules, and has no choice";
  if (getSym() && getSymAttr().getLabels().back().field != 0)
    return emitOpError("has a field label, which only ports and wires may");
  if (getBound() && getNumResults() > 0)
    return emitOpError("is bound, so it may have no results");
  return verifyInModule(*this);
}

LogicalResult ProbeOp::verify() {
  return failure(failed(verifyParts(*this, getTarget(), /*mayBeBare=*/false)) ||
                 failed(verifyInModule(*this)));
}

LogicalResult PathOp::verify() {
  if (getElements().empty())
    return emitOpError("is empty");
  for (auto [at, element] : llvm::enumerate(getElements().getAsRange<SymbolRefAttr>())) {
    if (failed(verifyParts(*this, element, /*mayBeBare=*/true)))
      return failure();
    if (element.getNestedReferences().empty() && at + 1 < getElements().size())
      return emitOpError() << "has the bare module " << element << " before its end";
  }
  return verifyTopLevel(*this);
}

LogicalResult BindOp::verify() {
  return failure(failed(verifyParts(*this, getTarget(), /*mayBeBare=*/false)) ||
                 failed(verifyTopLevel(*this)));
}

LogicalResult VerbatimOp::verify() {
  for (auto reference : getReferences().getAsRange<SymbolRefAttr>())
    if (failed(verifyParts(*this, reference, /*mayBeBare=*/true)))
      return failure();
  return isTopLevel(*this) ? success() : verifyInModule(*this);
}

} // namespace irfarm::irf
