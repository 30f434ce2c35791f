#pragma once

// The steps of deabstraction, in the order that they run, and their limits.

#include "compiler/dialect/slots.h"

namespace irfarm::compiler {

/// A function up to this many ops, with its own calls inlined, is inlined at every call.
inline constexpr std::int64_t smallFunction = 256;

/// The most ops that inlining may add to a function that is itself to be copied. It cuts off a call
/// tree that doubles at each level.
inline constexpr std::int64_t maxExpansion = 1 << 16;

/// The most ops that copies of functions above `smallFunction` may add to a module.
inline constexpr std::int64_t maxGrowth = 1 << 22;

/// The most fields that splitting may handle in a module. One short op can name a million.
inline constexpr std::int64_t maxSplitFields = 1 << 25;

inline constexpr std::int64_t maxRemarks = 20;

/// An alloca of such a type is a slot.
inline bool isScalarMemRef(mlir::Type type) {
  auto memref = mlir::dyn_cast<mlir::MemRefType>(type);
  return memref && llvm::all_of(memref.getShape(), [](std::int64_t extent) { return extent == 1; });
}

/// Prints the first `maxRemarks` remarks of one kind, and then how many more there were.
class Remarks {
public:
  explicit Remarks(llvm::StringRef subject) : subject(subject) {}

  /// Empty past the limit.
  std::optional<mlir::InFlightDiagnostic> add(mlir::Location location) {
    if (++count <= maxRemarks)
      return mlir::emitRemark(location);
    if (!firstOmitted)
      firstOmitted = location;
    return std::nullopt;
  }

  void finish() const {
    if (firstOmitted)
      mlir::emitRemark(*firstOmitted) << count - maxRemarks << " more " << subject
                                      << ", past the limit of " << maxRemarks << " remarks";
  }

private:
  llvm::StringRef subject;
  std::int64_t count = 0;
  std::optional<mlir::Location> firstOmitted;
};

/// What one sweep over the input finds, so that later steps need not search, or need not run.
struct Survey {
  struct Call {
    mlir::Operation* op; ///< A call, an indirect call or a `func.constant`.
    unsigned depth;      ///< The regions between it and its function's body.
  };
  struct Function {
    mlir::func::FuncOp op;
    llvm::SmallVector<Call, 1> calls; ///< Each after those that dominate it.
    std::int64_t size = 0;            ///< In ops.
    unsigned depth = 0;               ///< Of its deepest region.
    bool hasBuffer = false;           ///< An alloca that is not a slot.
  };

  std::vector<Function> functions;
  llvm::DenseSet<mlir::StringAttr> referenced; ///< Symbols that ops outside functions name.
  bool needsFlattening = false;
  bool hasSlots = false;
};

/// Rewrites the ops of `affine`, `index`, `ub` and `bufferization` that the input may have, as
/// those of `arith` and `tensor`.
void lowerToCoreOps(mlir::ModuleOp module);

/// Also erases unreachable blocks, and refuses what the other steps could not handle. They rely on
/// both: every block is reachable, definitions precede uses, and every type has a layout.
mlir::FailureOr<Survey> surveyModule(mlir::ModuleOp module, irf::Layouts& layouts);

/// Inlines functions that are small, or private with one call, or have a slot, an aggregate or a
/// function in their signature, and makes calls of known function values direct. Erases private
/// functions that are left unused. Returns the calls inlined.
std::int64_t inlineCalls(const Survey& survey);

using SlotSet = llvm::DenseSet<mlir::Operation*>;

/// The earlier preparation for promotion. Returns the slots that it leaves unfit.
SlotSet prepareSlotsInOneScan(mlir::ModuleOp module);

/// Splits every aggregate value into its leaves, and removes markers, copies and initializers.
mlir::LogicalResult flatten(mlir::ModuleOp module, irf::Layouts& layouts);

/// Replaces each slot that does not escape and is not in `kept` by SSA values.
mlir::LogicalResult promoteSlots(mlir::ModuleOp module, irf::Layouts& layouts, const SlotSet& kept);

} // namespace irfarm::compiler
