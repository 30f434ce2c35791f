#pragma once

#include "runtime/devices/cuda_api.h"
#include "runtime/devices/device.h"

#include <functional>

namespace irfarm::runtime::cuda {

struct Error : ExecutionError {
  Error(Result result, const std::string& message) : ExecutionError(message), result(result) {}
  Result result;
};

/// libcuda.so.1, loaded and initialised. It stays in the process.
class Driver {
public:
  /// Throws module::InputError without a driver that is recent enough, or without a GPU.
  Driver();

  template <typename... Parameters>
  struct Entry {
    /// Throws Error.
    void operator()(Parameters... arguments) const { driver->check(attempt(arguments...), name); }

    const Driver* driver;
    const char* name;
    Result (*attempt)(Parameters...) = nullptr;
  };

  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  /// Throws Error unless `result` is Success.
  void check(Result result, std::string_view call) const;
  std::string describe(Result result) const;
  /// Such as "13.0".
  std::string release() const;

#define IRFARM_DECLARE(name, suffix, ...) Entry<__VA_ARGS__> name{this, #name};
  IRFARM_CUDA_FUNCTIONS(IRFARM_DECLARE)
#undef IRFARM_DECLARE

private:
  int version = 0;
};

/// A handle of the driver, released with its last owner.
template <typename Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// One GPU and its primary context, which other CUDA code in the process shares. It must outlive
/// all that it makes. Releasing ignores errors: a lasting one is reported by the next call.
class Gpu {
public:
  /// Throws module::InputError or Error.
  explicit Gpu(unsigned ordinal);

  /// Makes the context current in this thread, and then restores the one that was.
  class Scope {
  public:
    explicit Scope(const Gpu& gpu);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

  private:
    const Gpu& gpu;
  };

  /// Runs `release` in the context, from any thread.
  void cleanUp(const std::function<void()>& release) const noexcept;

  int attribute(int which) const;

  // These need a Scope.

  /// Its release waits for its work.
  Shared<Stream> createStream() const;
  /// Page-locked, and mapped into the GPU's address space.
  std::shared_ptr<void> allocatePinned(std::size_t bytes) const;

  Driver driver;
  int device = 0;
  std::string name;

private:
  Shared<Context> context;
};

} // namespace irfarm::runtime::cuda
