#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "harness/define/generate/family.h"
#include "harness/define/generate/reference/element_type.h"

/// A tensor program is a sequence of steps on a state of two matrices of one shape. Their elements
/// are whole numbers modulo a power of two, small enough that no operation ever rounds.
///
/// A step updates one matrix, the target, from the other, the source. Every step can be undone, so
/// two different states never meet again: an error anywhere reaches the results.
namespace irfarm::generate::tensors {

/// Leaves room for sums along an axis, and is otherwise large, so that computing in a narrower type
/// gives a wrong answer.
std::int64_t modulusOf(const ElementType& type);

struct Program {
  explicit Program(const Shard& shard);

  const ElementType& type;
  std::int64_t modulus;
  std::array<std::size_t, 2> extents; ///< Of the state on entry.
  bool dynamic;
  std::string mix;
  std::uint64_t ops;
  Random random;
};

/// Throws InputError where a sum along an axis could round.
void checkExact(const Program& program);

/// How an elementwise op changes an element `t` of the target, given `s` of the source.
struct Update {
  enum class Kind {
    Scale,    ///< t * factor + constant
    Add,      ///< t + s
    Subtract, ///< t - s * factor
    Clamp,    ///< t + max(s, constant)
    Distance, ///< t + |s - constant|
  };
  Kind kind;
  std::int64_t factor; ///< Odd, which makes it invertible.
  std::int64_t constant;
};

/// One axis of a slice.
struct Window {
  std::size_t margin; ///< The slice is this much shorter than the axis.
  std::size_t sourceOffset;
  std::size_t targetOffset;
};

struct Step {
  enum class Kind {
    Elementwise, ///< Applies `first`.
    Broadcast,   ///< Adds the input vector that lies along `axis`.
    Sum,         ///< Adds the source's sums over `axis`.
    Maximum,     ///< Adds the source's maxima over `axis`.
    Matmul,      ///< Adds the source times the input weights, which are -1, 0 or 1.
    Transpose,   ///< Transposes both matrices.
    Slice,       ///< Applies `first` between two `windows`.
    Loop,        ///< `trips` times, applies `first`, then `second` with the roles swapped.
    Branch,      ///< Applies `first` and `second`, in an order that the source decides.
  };
  Kind kind;
  std::size_t target; ///< 0 or 1.
  bool transposed;    ///< Whether the state is, before this step.
  std::size_t axis;
  Update first;
  Update second;
  std::uint64_t trips;
  std::array<Window, 2> windows;

  /// The axis of the inputs that `stateAxis` now runs along.
  std::size_t inputAxis(std::size_t stateAxis) const {
    return transposed ? 1 - stateAxis : stateAxis;
  }
};

/// Draws a program's steps one at a time, the same for the printer and the evaluator.
class Planner {
public:
  /// `program` must outlive the planner.
  explicit Planner(const Program& program);

  std::optional<Step> next();
  /// Whether the state is, after the steps so far.
  bool isTransposed() const { return transposed; }

private:
  Update drawUpdate();
  Window drawWindow(std::size_t extent);

  const Program& program;
  Random random;
  std::size_t menuSize;
  std::uint64_t opsLeft;
  std::size_t target = 0;
  bool transposed = false;
};

/// Prints `main`. It takes the two matrices, a vector for each axis and square weights for each
/// axis, and returns the two matrices.
void print(const Program& program, Writer& out);

/// Writes inputs for `main`, and its results, into `folder`.
Reference evaluate(const Program& program, const std::filesystem::path& folder);

} // namespace irfarm::generate::tensors
