#pragma once

// A stand-in for libcuda.so.1, for tests. It is as strict and as lazy as NVIDIA's documentation
// allows a driver to be: work runs only when something waits for it. docs/devices.md lists the
// variables that steer it, which it reads at each call.

#include "runtime/devices/cuda_api.h"
#include "runtime/devices/simt_machine.h"

#include <functional>
#include <map>
#include <memory>

namespace irfarm::runtime::cuda {

/// Thrown inside a call, and returned from it.
struct Refusal {
  Result result;
};

inline void require(bool condition, Result otherwise = Result::InvalidValue) {
  if (!condition)
    throw Refusal{otherwise};
}

struct Allocation {
  enum Kind { Plain, Pooled, Pinned };

  Address address() const { return reinterpret_cast<Address>(bytes.data()); }

  Kind kind;
  std::vector<std::uint8_t> bytes;
  bool usable; ///< Between its allocation and its free, in stream order.
};

struct StreamHandle {
  struct Work {
    std::function<void()> run;
    std::shared_ptr<StreamHandle> awaited;
    std::uint64_t awaitedCount = 0;
  };

  std::uint64_t submitted() const { return finished + pending.size(); }

  std::deque<Work> pending;
  std::uint64_t finished = 0;
  double microseconds = 0;
  bool held = false; ///< Whether its latest kernel was irfarm_hold.
};

struct EventHandle {
  bool timed;
  bool blocks;
  std::shared_ptr<StreamHandle> stream;
  std::uint64_t count = 0;
  std::shared_ptr<double> microseconds;
};

struct Twin;

struct FunctionHandle {
  std::string name;
  std::size_t parameters;
  std::shared_ptr<Twin> twin;
};

struct ModuleHandle {
  std::deque<FunctionHandle> functions;
};

struct PoolHandle {};

template <typename T>
struct Handles {
  T* add(T object) {
    auto shared = std::make_shared<T>(std::move(object));
    return live.emplace(shared.get(), shared).first->first;
  }
  std::shared_ptr<T> operator[](T* handle) const {
    require(live.contains(handle), Result::InvalidHandle);
    return live.at(handle);
  }
  void remove(T* handle) { require(live.erase(handle) == 1, Result::InvalidHandle); }

  std::map<T*, std::shared_ptr<T>> live;
};

struct ContextHandle {
  /// Runs the first `count` works of `stream`, and only what they wait for.
  void complete(const std::shared_ptr<StreamHandle>& stream, std::uint64_t count);
  void enqueue(Stream stream, std::function<void()> work);
  /// The allocation that holds the whole range.
  std::shared_ptr<Allocation> find(Address address, std::size_t bytes) const;

  int references = 0;
  bool blocks = false;
  Result sticky = Result::Success;
  Handles<StreamHandle> streams;
  Handles<EventHandle> events;
  Handles<ModuleHandle> modules;
  PoolHandle pool;
  std::map<Address, std::shared_ptr<Allocation>> allocations;
  std::size_t deviceBytes = 0;
  std::uint64_t queries = 0;
  SimtMachine machine;
};

/// Counts a wait that keeps a core busy.
void countSpin();

std::uint64_t setting(const char* variable, std::uint64_t otherwise);

/// The primary context of a visible GPU.
ContextHandle& primaryContext(int device);

/// Runs `body` under the driver's lock, unless a failure is injected here.
Result enter(std::string_view call, const std::function<void()>& body);
/// Also needs a current context that has not failed.
Result enter(std::string_view call, const std::function<void(ContextHandle&)>& body);

#define IRFARM_DECLARE(name, suffix, ...) extern "C" Result name##suffix(__VA_ARGS__);
IRFARM_CUDA_FUNCTIONS(IRFARM_DECLARE)
#undef IRFARM_DECLARE

} // namespace irfarm::runtime::cuda
