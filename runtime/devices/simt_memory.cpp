#include "runtime/devices/simt_memory.h"

#include "runtime/module/gpu_abi.h"

#include <algorithm>
#include <cstring>
#include <fmt/core.h>

namespace irfarm::runtime {
namespace {

namespace gpu = module::gpu;
namespace simt = module::simt;
using simt::Request;

template <typename T>
T* at(std::uint64_t address) {
  return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr)
}

bool covers(const simt::Argument& argument, std::uint64_t address, std::uint64_t bytes) {
  return bytes <= argument.bytes && address - argument.value <= argument.bytes - bytes;
}

} // namespace

SimtMemory::SimtMemory(const simt::Kernel& kernel, std::span<const simt::Argument> parameters)
    : kernel(kernel), all(parameters.begin(), parameters.end()),
      scratchReady(gpu::scratchCounterBytes) {
  std::span arrays(kernel.shared, kernel.sharedArrays);
  std::size_t room = 0;
  for (auto [bytes, alignment] : arrays)
    room += bytes + 3 * alignment;
  shared.resize(room);
  histories.resize(room);
  auto next = reinterpret_cast<std::uint64_t>(shared.data());
  for (auto [bytes, alignment] : arrays) {
    // An odd multiple, so that an array is no better aligned than it asks to be.
    next = ((next + alignment - 1) / alignment | 1) * alignment;
    all.push_back({next, bytes});
    next += bytes;
  }
}

void SimtMemory::startWorkgroup() {
  std::ranges::fill(shared, poisonByte);
  ++epoch;
}

std::string SimtMemory::nameOf(std::size_t argument) const {
  if (argument >= kernel.pointers)
    return fmt::format("shared array {}", argument - kernel.pointers - kernel.scalars);
  if (argument + 2 < kernel.pointers)
    return fmt::format("tensor {}", argument);
  return argument + 1 == kernel.pointers ? "scratch memory" : "the fault word";
}

std::optional<std::string> SimtMemory::check(const Fiber& lane) {
  auto [address, bytes, alignment, argument] = lane.operands;
  constexpr std::array kinds{"read", "write", "atomic access"};
  const char* kind = kinds.at(static_cast<std::size_t>(lane.request));
  if (argument == simt::anyArgument) {
    for (argument = 0; argument < all.size() && !covers(all[argument], address, bytes);)
      ++argument;
    if (argument == all.size())
      return fmt::format("out-of-bounds {} of {} bytes, in none of the kernel's memory", kind,
                         bytes);
  }
  const simt::Argument& region = all[argument];
  std::uint64_t offset = address - region.value;
  auto access = [&](std::uint64_t size, std::size_t number) {
    return fmt::format("{} of {} bytes at offset {} of {}", kind, size,
                       static_cast<std::int64_t>(offset), nameOf(number));
  };
  if (!covers(region, address, bytes))
    return fmt::format("out-of-bounds {}, which has {}", access(bytes, argument), region.bytes);
  if (address % alignment != 0)
    return fmt::format("misaligned {}, which needs a multiple of {}", access(bytes, argument),
                       alignment);
  if (argument + 1 == kernel.pointers && offset + bytes > scratchReady) {
    std::memset(at<void>(region.value + scratchReady), poisonByte, offset + bytes - scratchReady);
    scratchReady = offset + bytes;
  }
  if (argument >= kernel.pointers)
    if (std::optional<std::uint32_t> rival = findRival(lane))
      return fmt::format("the {} races with lane {}: no barrier is between them",
                         access(bytes, argument), *rival);
  return std::nullopt;
}

std::optional<std::uint32_t> SimtMemory::findRival(const Fiber& lane) {
  auto mine = static_cast<std::size_t>(lane.request);
  std::size_t start = lane.operands[0] - reinterpret_cast<std::uint64_t>(shared.data());
  for (History& history : std::span(histories).subspan(start, lane.operands[1])) {
    for (std::size_t theirs = 0; theirs < history.size(); ++theirs) {
      const Visitors& visitors = history[theirs];
      if (visitors.epoch != epoch || (theirs == mine && lane.request != Request::Write))
        continue;
      for (std::uint32_t thread : {visitors.first, visitors.other})
        if (thread != lane.thread)
          return thread;
    }
    Visitors& visitors = history[mine];
    if (visitors.epoch != epoch)
      visitors = {epoch, lane.thread, lane.thread};
    else if (visitors.first != lane.thread)
      visitors.other = lane.thread;
  }
  return std::nullopt;
}

std::optional<std::string> SimtMemory::checkCounters() const {
  const auto* counters = at<const std::uint32_t>(all[kernel.pointers - 1].value);
  for (std::uint32_t number = 0; number < gpu::maxWorkgroups; ++number)
    if (counters[number] != 0)
      return fmt::format("scratch counter {} is {}", number, counters[number]);
  return std::nullopt;
}

bool SimtMemory::faulted() const { return *at<std::uint32_t>(all[kernel.pointers - 2].value) != 0; }

} // namespace irfarm::runtime
