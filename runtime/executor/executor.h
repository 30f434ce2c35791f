#pragma once

#include "runtime/executor/tensor_store.h"

#include <optional>
#include <unordered_map>

namespace irfarm::runtime {

/// Calls nest on the heap. Past this depth, a recursion is taken to be endless.
inline constexpr std::size_t maxCallDepth = 100000;

/// The arguments or the results of a function, in order within each kind.
struct Values {
  std::vector<std::uint64_t> scalars;
  std::vector<Tensor> tensors;
};

/// The exported function of this name. Throws module::InputError, with the names that exist.
const module::FunctionT& findFunction(const module::ModuleT& module, std::string_view name);

/// The watch of this name, or else those of its fields. Throws as findFunction does.
std::vector<std::uint32_t> findWatches(const module::ModuleT& module, std::string_view name);

/// The latest value of each watch that was asked for.
using Watches = std::unordered_map<std::uint32_t, Tensor>;

/// Throws module::InputError unless `array` can be passed as a `type`.
void checkArgument(const module::TypeT& type, const Array& array);

/// Interprets a verified module's bytecode. The module and the device must outlive it, and it must
/// outlive the Values that it returns. Not thread-safe: each replica has its own.
class Executor {
public:
  Executor(const module::ModuleT& module, Device& device, const Setting& setting = {})
      : module(module), store(device, setting), constants(module.constants.size()) {}

  /// Sends arguments to the device. Throws module::InputError if they don't fit the function.
  Values submit(const module::FunctionT& function, std::span<const Array> arguments);

  /// Runs the function to its end, and waits for the device. Throws ExecutionError.
  Values execute(const module::FunctionT& function, Values arguments);

  std::vector<Array> fetch(const module::FunctionT& function, const Values& results);

  /// Keeps this watch's latest value from now on.
  void watch(std::uint32_t watch) { watches.try_emplace(watch); }
  /// Nothing if the program never reached it.
  std::optional<Array> fetchWatched(std::uint32_t watch);

  const Counters& counters() const { return store.counters(); }
  /// Waits until every queue is empty, and counts what is left in the command graph.
  graph::Census census() { return store.census(); }
  /// See Device::kernelSeconds.
  std::optional<double> kernelSeconds() { return store.kernelSeconds(); }

private:
  const module::ModuleT& module;
  TensorStore store;
  std::vector<Tensor> constants; ///< Uploaded on first use.
  Watches watches;
};

} // namespace irfarm::runtime
