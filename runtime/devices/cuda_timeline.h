#pragma once

#include "runtime/devices/cuda_driver.h"

#include <array>
#include <deque>
#include <list>
#include <map>
#include <mutex>

namespace irfarm::runtime::cuda {

/// The end of the first `count` steps of a queue.
struct Mark {
  std::uint32_t queue = 0;
  std::uint64_t count = 0;
};

/// Work that has been given to a stream.
struct Step {
  Shared<Event> start; ///< Of a kernel.
  Shared<Event> end;
  std::vector<BufferRef> buffers;
  Mark awaited;
  const module::KernelT* kernel = nullptr;
  std::string_view label;
  const module::Fault* fault = nullptr; ///< May be read once the step has ended.
};

/// The unfinished steps of all queues. Retiring a step frees its buffers, recycles its events, and
/// collects its time and its fault. Thread-safe; every call needs a Scope.
class Timeline {
public:
  explicit Timeline(const Gpu& gpu) : gpu(gpu) {}
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline();

  std::uint32_t addQueue();
  Shared<Event> takeEvent(bool timed);
  void append(std::uint32_t queue, Step step);
  Mark end(std::uint32_t queue);
  double kernelSeconds(std::uint32_t queue);

  /// The event at `mark`, or null if that is known to be complete.
  Shared<Event> eventAt(Mark mark);

  /// Retires what has ended, without blocking. Returns whether that was everything.
  bool poll(std::uint32_t queue);
  void pollAll();
  void finish(Mark mark);
  void finishAll();

  /// Throws the first fault that a finished `mark` covers, and forgets it.
  void throwFault(Mark mark);

  /// The label of the oldest kernel that is not known to have ended, if any.
  std::string_view suspect(std::uint32_t queue);

private:
  struct History {
    std::deque<Step> steps;
    std::uint64_t retired = 0;
    double seconds = 0;
  };

  struct Failure {
    bool coveredBy(Mark mark) const;

    module::Fault fault;
    const module::KernelT* kernel;
    std::string_view label;
    std::map<std::uint32_t, std::uint64_t>
        firstMarks; ///< For each queue, the first that covers it.
  };

  std::uint32_t queueCount();
  /// With the lock held.
  void retire(Mark mark);

  const Gpu& gpu;
  std::mutex spareMutex;                   ///< Taken after `mutex`.
  std::array<std::vector<Event>, 2> spare; ///< Plain and timed.
  std::mutex mutex;
  std::deque<History> queues;
  std::list<Failure> failures;
};

} // namespace irfarm::runtime::cuda
