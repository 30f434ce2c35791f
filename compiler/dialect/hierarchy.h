#pragma once

// A label is a name inside one module, for a port, a wire, an instance, or a field of a port or a
// wire. An inner reference, `@Module::@label`, is a SymbolRefAttr of two parts.

#include "compiler/dialect/irf.h"

namespace irfarm::irf {

/// The attribute that holds a port's labels.
inline constexpr llvm::StringLiteral symAttr = "irf.sym";

struct Label {
  mlir::StringAttr name;
  std::uint32_t field = 0; ///< Fields are numbered in preorder, and 0 is the whole value.
  mlir::SymbolTable::Visibility visibility = mlir::SymbolTable::Visibility::Public;

  bool operator==(const Label&) const = default;

  // NOLINTNEXTLINE(readability-identifier-naming): LLVM's hashing looks for this name.
  friend llvm::hash_code hash_value(const Label& label) {
    return llvm::hash_combine(label.name, label.field, label.visibility);
  }
};

/// `@module::@label`, or `@module` for a null label.
mlir::SymbolRefAttr innerRef(mlir::StringAttr module, mlir::StringAttr label);

/// Null for a bare module.
inline mlir::StringAttr labelOf(mlir::SymbolRefAttr reference) {
  return reference.getNestedReferences().empty() ? nullptr : reference.getLeafReference();
}

} // namespace irfarm::irf

#define GET_ATTRDEF_CLASSES
#include "compiler/dialect/labels.h.inc"
#define GET_OP_CLASSES
#include "compiler/dialect/hierarchy.h.inc"
