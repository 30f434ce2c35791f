#include "compiler/schedule/cost_model.h"

#include "compiler/dialect/async.h"
#include "compiler/schedule/core/tuning.h"

#include <llvm/Support/Path.h>

namespace irfarm::compiler::schedule {
namespace {

using namespace mlir;

std::int64_t countPoints(ArrayRef<std::int64_t> extents) {
  std::int64_t points = 1;
  for (std::int64_t extent : extents)
    points = times(points, extent < 0 ? tuning::nominalExtent : extent);
  return points;
}

Cycles analyticCost(irf::KernelOp kernel) {
  std::int64_t work = 0;
  if (auto generic = dyn_cast<linalg::GenericOp>(kernel.getRoot())) {
    std::int64_t ops = 0;
    generic.getRegion().walk([&](Operation*) { ++ops; });
    work = times(countPoints(generic.getStaticLoopRanges()), ops);
  } else {
    work = countPoints(cast<tensor::InsertSliceOp>(kernel.getRoot()).getSourceType().getShape());
  }
  return tuning::launchCost + work / tuning::opsPerCycle;
}

} // namespace

CostModel::CostModel(ModuleOp module, Profile measured) : profile(std::move(measured)) {
  for (auto kernel : module.getOps<irf::KernelOp>()) {
    auto found = profile.costs.find(kernel.getSymName());
    hasMatched |= found != profile.costs.end();
    kernels[kernel.getSymNameAttr()] =
        found == profile.costs.end() ? analyticCost(kernel) : found->second;
  }
}

Cycles CostModel::costOf(irf::DispatchOp dispatch) const {
  return kernels.lookup(dispatch.getKernelAttr().getAttr());
}

Cycles CostModel::latencyOf(Value token) {
  auto start = token.getDefiningOp<irf::StartOp>();
  if (start && !(profile.latencies.empty() && profile.costs.empty())) {
    std::string name = transferName(start.getLoc());
    for (const llvm::StringMap<Cycles>* table : {&profile.latencies, &profile.costs})
      if (auto found = table->find(name); found != table->end()) {
        hasMatched = true;
        return found->second;
      }
  }
  irf::Transfer kind = cast<irf::TokenType>(token.getType()).getTransfer();
  Bytes moved = bytesOf(token.getType());
  if (start && kind == irf::Transfer::ReduceScatter)
    moved = bytesOf(start.getSource().getType());
  // An all-reduce is a reduce-scatter and an all-gather.
  if (kind == irf::Transfer::AllReduce)
    moved *= 2;
  return tuning::transferLatency + moved / tuning::bytesPerCycle;
}

Bytes CostModel::bytesOf(Type type) {
  if (auto token = dyn_cast<irf::TokenType>(type))
    type = token.getResult();
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return 0;
  auto [entry, isNew] = sizes.try_emplace(type);
  if (isNew) {
    Bytes each = tensor.getElementType().isIntOrFloat() ? irf::elementBytes(type) : 8;
    entry->second = std::min(times(countPoints(tensor.getShape()), each), tuning::largestTensor);
  }
  return entry->second;
}

std::string transferName(Location location) {
  if (auto named = location->findInstanceOf<NameLoc>())
    return named.getName().str();
  auto place = location->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return (llvm::sys::path::filename(place.getFilename()) + ":" + Twine(place.getLine()) + ":" +
          Twine(place.getColumn()))
      .str();
}

} // namespace irfarm::compiler::schedule
