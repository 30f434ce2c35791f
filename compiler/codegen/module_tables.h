#pragma once

#include "compiler/dialect/async.h"
#include "runtime/module/module.h"

namespace irfarm::compiler {

module::Element elementOf(mlir::Type type);
std::unique_ptr<module::TypeT> describeType(mlir::Type type);

/// Gives out the indices by which bytecode names the entries of a module's tables.
class ModuleTables {
public:
  ModuleTables(mlir::ModuleOp source, module::ModuleT& module);

  /// Functions and kernels count separately, in the order of the source.
  std::uint32_t symbol(mlir::FlatSymbolRefAttr name) const { return symbols.at(name.getAttr()); }

  /// Adds `file:line:column: subject`. The file has no folder, so that a module's bytes do not
  /// depend on where it was compiled.
  std::uint32_t message(mlir::Location location, llvm::StringRef subject);

  /// Adds a tensor. Nothing if the attribute does not hold its elements densely.
  std::optional<std::uint32_t> constant(mlir::TypedAttr value);

  /// Adds a name for `irfarm-run --watch`.
  std::uint32_t watch(llvm::StringRef name);

  std::uint32_t transfer(irf::StartOp start);

  const irf::Layout& layout(irf::SlotType slot) { return *layouts.of(slot.getContent()); }

private:
  module::ModuleT& module;
  llvm::DenseMap<mlir::StringAttr, std::uint32_t> symbols;
  llvm::DenseMap<mlir::Attribute, std::uint32_t> constants;
  llvm::StringMap<std::uint32_t> messages;
  llvm::StringMap<std::uint32_t> watches;
  irf::Layouts layouts;
};

} // namespace irfarm::compiler
