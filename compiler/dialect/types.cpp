#include "compiler/dialect/irf.h"

#include <mlir/IR/DialectImplementation.h>

#include "compiler/dialect/enums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "compiler/dialect/types.cpp.inc"

namespace irfarm::irf {

using namespace mlir;

void IrfDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "compiler/dialect/types.cpp.inc" // NOLINT(readability-duplicate-include)
      >();
}

Type StructType::parse(AsmParser& parser) {
  llvm::SmallSetVector<StringAttr, 8> names;
  SmallVector<Type> types;
  auto parseField = [&]() -> ParseResult {
    SMLoc place = parser.getCurrentLocation();
    std::string name;
    if (parser.parseKeywordOrString(&name) || parser.parseColonType(types.emplace_back()))
      return failure();
    if (!names.insert(parser.getBuilder().getStringAttr(name)))
      return parser.emitError(place) << "the struct has two fields named '" << name << "'";
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, parseField))
    return {};
  return get(parser.getContext(), names.getArrayRef(), types);
}

void StructType::print(AsmPrinter& printer) const {
  printer << '<';
  llvm::interleaveComma(llvm::zip(getNames(), getTypes()), printer, [&](auto field) {
    printer.printKeywordOrString(std::get<0>(field).getValue());
    printer << ": " << std::get<1>(field);
  });
  printer << '>';
}

ArrayRef<Type> fieldTypes(Type type) {
  if (auto structure = dyn_cast<StructType>(type))
    return structure.getTypes();
  auto tuple = dyn_cast<TupleType>(type);
  return tuple ? tuple.getTypes() : ArrayRef<Type>();
}

const Layout* Layouts::compute(Type type, unsigned enclosing) {
  if (!isAggregate(type))
    return &leaf;
  if (auto found = known.find(type); found != known.end())
    return found->second.get();
  if (enclosing == maxNesting)
    return nullptr;
  Layout layout{.leaves = 0, .depth = 1};
  for (Type field : fieldTypes(type)) {
    const Layout* part = compute(field, enclosing + 1);
    if (!part)
      return nullptr;
    layout.firstLeaf.push_back(layout.leaves);
    layout.leaves += part->leaves;
    layout.fields += part->fields + 1;
    layout.depth = std::max(layout.depth, part->depth + 1);
    if (layout.fields > maxFields || layout.depth > maxNesting)
      return nullptr;
  }
  return (known[type] = std::make_unique<Layout>(std::move(layout))).get();
}

} // namespace irfarm::irf
