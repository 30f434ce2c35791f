#pragma once

// The register bytecode. An instruction is a 32-bit opcode and the operand words that its format
// lists. A call frame has scalar registers, which hold zero-extended bits, and tensor registers,
// which hold a shape and own a share of a buffer. "Takes" leaves the source register empty. An
// instruction that updates a tensor copies its buffer first if anything else shares it.

#include "runtime/module/module.h"

namespace irfarm::module {

enum class Opcode : std::uint32_t {
  Scalar,      ///< result, low word, high word
  MoveScalar,  ///< result, source
  Binary,      ///< result, ScalarOp, operand type, left, right
  Convert,     ///< result, result type, source, source type, whether to extend the sign
  Select,      ///< result, condition, if true, if false
  Jump,        ///< target
  JumpUnless,  ///< condition, target
  Call,        ///< function, scalar results, tensor results, scalars, tensors (takes)
  Return,      ///< scalars, tensors (takes)
  Allocate,    ///< result, element type, extents, message
  Constant,    ///< result, constant
  Move,        ///< result, source (takes)
  Share,       ///< result, source
  Free,        ///< tensor
  Reshape,     ///< tensor (in place), extents, message
  Extent,      ///< result, tensor, dimension, message
  ReadScalar,  ///< result, tensor, indices, message
  WriteScalar, ///< tensor (in place), value, indices, message
  Dispatch,    ///< kernel, scalars, inputs, outputs (in place), message
  Assert,      ///< condition, message
  CheckEqual,  ///< actual, expected, message
  CheckSlice,  ///< offset, size, stride, extent, message
  Slot,        ///< address, first of the frame's cells
  ClearCells,  ///< address, count
  LoadScalar,  ///< result, address, message
  LoadTensor,  ///< result, address, message
  StoreScalar, ///< address, value
  StoreTensor, ///< address, tensor (takes)
  Start,       ///< token, source, transfer, message
  Done,        ///< result, token (takes)
  Watch,       ///< watch, tensor
  Last = Watch
};

/// Integer operations wrap. Those ending in F take f32 or f64. Comparisons give an i1.
enum class ScalarOp : std::uint32_t {
  // clang-format off
  Add, Sub, Mul, DivS, DivU, RemS, RemU, FloorDivS, CeilDivS, CeilDivU,
  And, Or, Xor, Shl, ShrS, ShrU, MinS, MinU, MaxS, MaxU,
  Eq, Ne, LtS, LeS, GtS, GeS, LtU, LeU, GtU, GeU,
  AddF, SubF, MulF, DivF, EqF, LtF, LeF, GtF, GeF,
  Last = GeF
  // clang-format on
};

/// One letter for each operand: `s` and `t` a scalar or tensor register; `S` and `T` a count and
/// that many registers; `i` any word; `e` an Element; `o` a ScalarOp; `l` a word offset in the
/// function; `f`, `k`, `c`, `m`, `w` and `x` an index of a function, kernel, constant, message,
/// watch or transfer.
std::string_view operandFormat(Opcode opcode);

/// Reads verified code.
class CodeReader {
public:
  explicit CodeReader(const std::uint32_t* position) : position(position) {}

  template <typename T = std::uint32_t>
  T next() {
    return static_cast<T>(*position++);
  }

  std::span<const std::uint32_t> list() {
    std::uint32_t count = next();
    position += count;
    return {position - count, count};
  }

private:
  const std::uint32_t* position;
};

/// Throws InputError unless every operand is in range, jumps land on instructions, lists match the
/// signatures that they serve, and control can't run off the end.
void verifyBytecode(const ModuleT& module, const FunctionT& function);

} // namespace irfarm::module
