#pragma once

#include "runtime/devices/device.h"

#include <chrono>
#include <mutex>
#include <optional>

namespace irfarm::runtime {

/// When the kernels and transfers of a run took place. Thread-safe.
class Timeline {
public:
  using Clock = std::chrono::steady_clock;

  /// A trace keeps this many spans, and counts the rest.
  static constexpr std::size_t maxSpans = 1 << 20;

  /// A queue of a replica.
  struct Lane {
    unsigned replica = 0;
    std::optional<module::TransferKind> kind; ///< None for compute.
    unsigned slot = 0;

    auto operator<=>(const Lane&) const = default;
  };

  Timeline(const module::ModuleT& module, bool keepsSpans);

  /// From `begin` until now, compute ran the module's kernel of this number, or another lane its
  /// transfer. The profile prefers `deviceSeconds`.
  void record(const Lane& lane, std::uint32_t number, Clock::time_point begin,
              std::optional<double> deviceSeconds = std::nullopt);

  /// Held while a kernel is timed without a device's clock. Such devices share the CPU, and the
  /// wait for another replica's kernel is no part of this one's time.
  std::unique_lock<std::mutex> takeTurn() { return std::unique_lock(turn); }

  /// The mean times of all that ran, as `irfarm-compile --profile` reads them.
  std::string profile() const;
  /// A JSON list of the kernels that ran, with the time of all their launches.
  std::string kernelReport(Device& device) const;
  /// In Chrome's trace event format.
  std::string trace() const;

private:
  struct Total {
    double microseconds = 0;
    std::uint64_t count = 0;
  };
  struct Span {
    Lane lane;
    std::uint32_t number;
    double begin, duration; ///< In microseconds.
  };

  std::string_view transferName(std::uint32_t number) const;

  const module::ModuleT& module;
  const bool keepsSpans;
  const Clock::time_point origin = Clock::now();
  std::mutex turn;
  mutable std::mutex mutex;
  std::vector<Total> kernels;
  std::vector<Total> transfers;
  std::vector<Span> spans;
  std::uint64_t droppedSpans = 0;
};

} // namespace irfarm::runtime
