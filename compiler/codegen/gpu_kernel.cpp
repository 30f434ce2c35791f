#include "compiler/codegen/gpu_kernel.h"

#include "compiler/codegen/gpu_axes.h"
#include "compiler/codegen/gpu_matmul.h"
#include "compiler/codegen/gpu_reduction.h"
#include "compiler/codegen/gpu_tuning.h"
#include "compiler/dispatch/reductions.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// CUDA passes 4 KiB of parameters to any GPU.
constexpr std::size_t maxParameters = 512;

/// Each thread takes one point of the parallel loops at a time, and runs the others in order.
/// Nothing here synchronises, so a fault simply ends its thread. Returns the workgroup's size.
std::uint32_t emitPlainKernel(GpuBuilder& b) {
  Axes axes(b);
  axes.putBestLast(axes.parallel, b.space.outputs);
  Value points = volumeOf(b, axes.parallel);
  std::int64_t threads = gpu::workgroupThreads;
  if (std::optional<std::int64_t> known = getConstantIntValue(points); known && *known < threads)
    threads = gpu::warpLanes * (std::max<std::int64_t>(*known - 1, 0) / gpu::warpLanes + 1);
  b.info->grain = threads;

  SmallVector<unsigned> serial;
  Bounds bounds{Values(b.extents.size(), b.index(0)), {}};
  for (auto [loop, extent] : llvm::enumerate(b.extents)) {
    bounds.upper.push_back(extent.value);
    if (!isParallel(b.space, loop))
      serial.push_back(loop);
  }
  Value first = b.multiplyAdd(b.workgroupId(), b.index(threads), b.threadId());
  Value step = b.mul(b.workgroupCount(), b.index(threads));
  b.loop(first, points, step, {}, [&](Value point, ValueRange) {
    locate(b, axes.parallel, point, bounds.lower);
    b.emitLoops(serial, bounds);
    return Values{};
  });
  return threads;
}

} // namespace

std::unique_ptr<module::KernelT> emitGpuKernel(irf::KernelOp kernel, ModuleOp into,
                                               bool legacyTile) {
  GpuBuilder b(kernel, into);
  if (b.parameterCount() > maxParameters) {
    emitError(kernel.getLoc()) << "cannot compile for a GPU: the op's tensors, extents and scalars "
                               << "need " << b.parameterCount()
                               << " kernel parameters, and the most is " << maxParameters;
    return nullptr;
  }
  for (auto [loop, extent] : llvm::enumerate(b.extents))
    if (isParallel(b.space, loop))
      b.info->grid.emplace_back(extent.slot, 1);
  auto generic = dyn_cast<linalg::GenericOp>(kernel.getRoot());
  if (!generic || combinersOf(generic).empty())
    return b.finish(emitPlainKernel(b));
  if (!tryToEmitMatmul(b, generic))
    emitReduction(b, generic, legacyTile);
  return b.finish(gpu::workgroupThreads);
}

} // namespace irfarm::compiler
