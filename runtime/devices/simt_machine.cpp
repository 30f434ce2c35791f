#include "runtime/devices/simt_machine.h"

#include "runtime/devices/simt_memory.h"
#include "runtime/module/gpu_abi.h"

#include <bit>
#include <fmt/core.h>

namespace irfarm::runtime {
namespace {

namespace gpu = module::gpu;
namespace simt = module::simt;
using simt::Request;

/// A lane that reads one address so often in a row waits for something that can't happen.
constexpr std::uint32_t spinLimit = 1U << 20;

bool isShuffle(const Fiber& lane) {
  return !lane.finished && lane.request >= Request::ShuffleUp &&
         lane.request <= Request::ShuffleIndex;
}

std::uint32_t membersOf(const Fiber& lane) { return static_cast<std::uint32_t>(lane.operands[1]); }

bool atSameSite(const Fiber& lane, const Fiber& other) {
  return !other.finished && other.request == lane.request && other.operands[0] == lane.operands[0];
}

/// Follows the pseudocode of `shfl.sync` in the PTX manual. Nothing means out of range.
std::optional<unsigned> sourceOf(const Fiber& lane) {
  auto self = static_cast<int>(lane.thread % gpu::warpLanes);
  auto bits = [&](unsigned start) { return static_cast<int>(lane.operands[3] >> start & 31); };
  int step = bits(0);
  int segment = bits(40);
  int first = self & segment;
  int bound = first | (bits(32) & ~segment);
  int source = first | (step & ~segment);
  if (lane.request == Request::ShuffleUp)
    source = self - step;
  else if (lane.request == Request::ShuffleDown)
    source = self + step;
  else if (lane.request == Request::ShuffleButterfly)
    source = self ^ step;
  if (lane.request == Request::ShuffleUp ? source < bound : source > bound)
    return std::nullopt;
  return source;
}

/// Each lane runs as far as it can before the next starts, and so does each warp: the order that is
/// furthest from lockstep. Its direction changes with each workgroup and barrier.
class Workgroup {
public:
  Workgroup(std::span<Fiber* const> lanes, SimtMemory& memory, std::string_view name)
      : lanes(lanes), memory(memory), name(name), backwards(lanes[0]->workgroup % 2 != 0) {}

  void run() {
    std::size_t warps = lanes.size() / gpu::warpLanes;
    do {
      for (std::size_t turn = 0; turn < warps; ++turn) {
        std::size_t warp = backwards ? warps - 1 - turn : turn;
        runWarp(lanes.subspan(warp * gpu::warpLanes, gpu::warpLanes));
        // A lane may return after a fault, and leave the others waiting for it.
        if (memory.faulted())
          return;
      }
      backwards = !backwards;
    } while (passBarrier());
  }

private:
  using Warp = std::span<Fiber* const>;

  [[noreturn]] void fail(const Fiber& lane, std::string_view problem) const {
    throw SimtViolation(fmt::format("kernel {}, workgroup {}, lane {}: {}", name, lane.workgroup,
                                    lane.thread, problem));
  }

  [[noreturn]] void diverge(const Fiber& lane, const Fiber& other) const {
    auto kind = [](const Fiber& waiter) { return isShuffle(waiter) ? "shuffle" : "barrier"; };
    std::string place = "has returned";
    if (!other.finished)
      place = atSameSite(lane, other)
                  ? "has another mask"
                  : fmt::format("waits at {} {}",
                                isShuffle(lane) == isShuffle(other) ? "another" : "a", kind(other));
    fail(lane, fmt::format("divergent {}: lane {} {}", kind(lane), other.thread, place));
  }

  /// Until the lane needs another.
  void advance(Fiber& lane) {
    std::uint64_t lastAddress = 0;
    std::uint32_t repeats = 0;
    for (lane.resume(); !lane.finished && lane.request <= Request::Atomic; lane.resume()) {
      if (std::optional<std::string> problem = memory.check(lane))
        fail(lane, *problem);
      repeats = lane.operands[0] == lastAddress ? repeats + 1 : 0;
      lastAddress = lane.operands[0];
      if (repeats == spinLimit)
        fail(lane, "it spins on memory, and so waits for another lane or workgroup");
    }
    if (!lane.finished && lane.request == Request::Trap)
      fail(lane, "it traps");
    if (isShuffle(lane) && (membersOf(lane) >> lane.thread % gpu::warpLanes & 1) == 0)
      fail(lane, fmt::format("it is not in the mask {:#x} of its shuffle", membersOf(lane)));
  }

  static const Fiber* findAbsentee(Warp warp, const Fiber& lane) {
    for (std::uint32_t rest = membersOf(lane); rest != 0; rest &= rest - 1) {
      const Fiber& other = *warp[std::countr_zero(rest)];
      if (!atSameSite(lane, other) || membersOf(other) != membersOf(lane))
        return &other;
    }
    return nullptr;
  }

  static void exchange(Warp warp, std::uint32_t members) {
    for (std::uint32_t rest = members; rest != 0; rest &= rest - 1) {
      Fiber& lane = *warp[std::countr_zero(rest)];
      lane.answer = lane.operands[2];
      if (std::optional<unsigned> source = sourceOf(lane)) {
        // PTX leaves the value from a lane outside the mask undefined.
        lane.answer = (members >> *source & 1) != 0 ? warp[*source]->operands[2] : ~0U;
        lane.answer |= std::uint64_t{1} << 32;
      }
    }
  }

  /// Until every lane has returned or waits at a barrier.
  void runWarp(Warp warp) {
    for (std::uint32_t ready = ~0U; ready != 0;) {
      for (unsigned turn = 0; turn < gpu::warpLanes; ++turn)
        if (unsigned lane = backwards ? gpu::warpLanes - 1 - turn : turn; ready >> lane & 1)
          advance(*warp[lane]);
      ready = 0;
      for (unsigned lane = 0; lane < gpu::warpLanes; ++lane) {
        if ((ready >> lane & 1) == 0 && isShuffle(*warp[lane]) &&
            !findAbsentee(warp, *warp[lane])) {
          exchange(warp, membersOf(*warp[lane]));
          ready |= membersOf(*warp[lane]);
        }
      }
    }
    for (const Fiber* lane : warp)
      if (isShuffle(*lane) && !memory.faulted())
        diverge(*lane, *findAbsentee(warp, *lane));
  }

  bool passBarrier() {
    auto waiter = std::ranges::find(lanes, false, &Fiber::finished);
    if (waiter == lanes.end())
      return false;
    std::uint64_t count = 0;
    for (const Fiber* lane : lanes) {
      if (!atSameSite(**waiter, *lane))
        diverge(**waiter, *lane);
      count += lane->operands[1];
    }
    for (Fiber* lane : lanes)
      lane->answer = count;
    memory.passBarrier();
    return true;
  }

  std::span<Fiber* const> lanes;
  SimtMemory& memory;
  std::string_view name;
  bool backwards;
};

} // namespace

const simt::Kernel& simtKernel(const module::ModuleT& module, const KernelLibrary& library,
                               std::uint32_t index) {
  const auto& code = *reinterpret_cast<const simt::Kernel*>(library.kernel(index));
  if (code.version != simt::abiVersion)
    throw module::InputError(
        fmt::format("{} is not a simt kernel of version {}; compile it with the matching "
                    "irfarm-compile",
                    module.kernels[index]->name, simt::abiVersion));
  return code;
}

void SimtMachine::run(const simt::Kernel& kernel, std::string_view name, std::uint32_t workgroups,
                      std::uint32_t threads, std::span<const simt::Argument> parameters) {
  if (parameters.size() != kernel.pointers + kernel.scalars)
    throw SimtViolation(fmt::format("kernel {} takes {} parameters, and got {}", name,
                                    kernel.pointers + kernel.scalars, parameters.size()));
  SimtMemory memory(kernel, parameters);
  if (std::optional<std::string> counter = memory.checkCounters(); counter && !memory.faulted())
    throw SimtViolation(fmt::format("kernel {}: {} at the start", name, *counter));
  std::vector<Fiber*> active;
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    Fiber& lane = thread < lanes.size() ? lanes[thread] : lanes.emplace_back(thread);
    lane.thread = thread;
    lane.threads = threads;
    lane.workgroups = workgroups;
    active.push_back(&lane);
  }
  for (std::uint32_t turn = 0; turn < workgroups && !memory.faulted(); ++turn) {
    // From both ends inwards, so that neither the first nor the last finishes last.
    std::uint32_t workgroup = turn % 2 == 0 ? workgroups - 1 - turn / 2 : turn / 2;
    memory.startWorkgroup();
    for (Fiber* lane : active) {
      lane->workgroup = workgroup;
      lane->start(kernel, memory.arguments());
    }
    Workgroup(active, memory, name).run();
  }
  if (std::optional<std::string> counter = memory.checkCounters(); counter && !memory.faulted())
    throw SimtViolation(fmt::format("kernel {}: {} at the end, and must be 0", name, *counter));
}

} // namespace irfarm::runtime
