#include "compiler/codegen/module_tables.h"

#include "compiler/schedule/cost_model.h"

#include <llvm/Support/Path.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace irfarm::compiler {

using namespace mlir;

namespace {

std::uint32_t intern(llvm::StringMap<std::uint32_t>& numbers, std::vector<std::string>& table,
                     StringRef text) {
  auto [entry, isNew] = numbers.try_emplace(text, table.size());
  if (isNew)
    table.emplace_back(text);
  return entry->second;
}

} // namespace

module::Element elementOf(Type type) {
  using enum module::Element;
  if (isa<irf::SlotType, FunctionType>(type))
    return I64;
  Type element = getElementTypeOrSelf(type);
  bool isFloat = isa<FloatType>(element);
  switch (irf::elementBytes(element)) {
  case 1:
    return element.isInteger(1) ? I1 : I8;
  case 2:
    if (element.isBF16())
      return BF16;
    return isFloat ? F16 : I16;
  case 4:
    return isFloat ? F32 : I32;
  default:
    return isFloat ? F64 : I64;
  }
}

std::unique_ptr<module::TypeT> describeType(Type type) {
  if (auto token = dyn_cast<irf::TokenType>(type))
    type = token.getResult();
  auto result = std::make_unique<module::TypeT>();
  result->element = elementOf(type);
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    result->is_tensor = true;
    for (std::int64_t extent : tensor.getShape())
      result->shape.push_back(ShapedType::isDynamic(extent) ? module::dynamicExtent : extent);
  }
  return result;
}

ModuleTables::ModuleTables(ModuleOp source, module::ModuleT& module) : module(module) {
  std::uint32_t functions = 0;
  std::uint32_t kernels = 0;
  for (Operation& op : *source.getBody())
    symbols[SymbolTable::getSymbolName(&op)] = isa<irf::KernelOp>(op) ? kernels++ : functions++;
}

std::uint32_t ModuleTables::message(Location location, StringRef subject) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    stream << llvm::sys::path::filename(place.getFilename()) << ':' << place.getLine() << ':'
           << place.getColumn() << ": ";
  stream << subject;
  return intern(messages, module.messages, text);
}

std::uint32_t ModuleTables::watch(StringRef name) { return intern(watches, module.watches, name); }

std::uint32_t ModuleTables::transfer(irf::StartOp start) {
  static_assert(irf::getMaxEnumValForTransfer() ==
                    static_cast<unsigned>(module::TransferKind::MAX) &&
                irf::getMaxEnumValForCombiner() == static_cast<unsigned>(module::Combiner::MAX));
  irf::TokenType token = start.getToken().getType();
  irf::Combiner combiner = start.getCombiner().value_or(irf::Combiner::Add);
  auto dimension = static_cast<std::int32_t>(start.getDimension().value_or(0));
  auto shift = static_cast<std::int32_t>(start.getShift().value_or(0));
  std::int64_t extent = module::dynamicExtent;
  if (start.getDimension() && !token.getResult().isDynamicDim(dimension))
    extent = token.getResult().getDimSize(dimension);
  module.transfers.emplace_back(static_cast<module::TransferKind>(token.getTransfer()),
                                static_cast<module::Combiner>(combiner), dimension, shift, extent);
  module.transfer_names.push_back(schedule::transferName(start.getLoc()));
  return module.transfers.size() - 1;
}

std::optional<std::uint32_t> ModuleTables::constant(TypedAttr value) {
  if (auto found = constants.find(value); found != constants.end())
    return found->second;
  auto entry = std::make_unique<module::ConstantT>();
  entry->type = describeType(value.getType());
  ArrayRef<char> raw;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    raw = resource.getData();
  auto dense = dyn_cast<DenseElementsAttr>(value);
  if (dense && dense.getElementType().isInteger(1))
    llvm::append_range(entry->data, dense.getValues<bool>());
  else if (dense)
    raw = dense.getRawData();
  llvm::append_range(entry->data, raw);
  auto type = cast<ShapedType>(value.getType());
  if (std::ssize(entry->data) != type.getNumElements() * irf::elementBytes(type))
    return std::nullopt;
  constants[value] = module.constants.size();
  module.constants.push_back(std::move(entry));
  return constants[value];
}

} // namespace irfarm::compiler
