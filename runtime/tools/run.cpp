#include "runtime/tools/run.h"

#include "runtime/devices/host_device.h"
#include "runtime/executor/executor.h"
#include "runtime/npy/npy.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <fmt/format.h>

namespace irfarm::runtime {
namespace {

using module::InputError;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string readFile(const std::string& path) {
  File file(std::fopen(path.c_str(), "rb"));
  std::string bytes;
  std::array<char, 65536> chunk;
  while (file && !std::feof(file.get()) && !std::ferror(file.get()))
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  if (!file || std::ferror(file.get()))
    throw InputError(std::strerror(errno));
  return bytes;
}

void writeFile(const std::string& path, std::string_view bytes) {
  File file(std::fopen(path.c_str(), "wb"));
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0)
    throw InputError(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

/// Puts `subject` before any InputError of `work`.
template <typename Work>
void concerning(const std::string& subject, Work work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", subject, error.what()));
  }
}

void checkCount(const module::FunctionT& function, std::string_view flag, std::size_t given,
                const std::vector<std::unique_ptr<module::TypeT>>& types) {
  if (given == types.size())
    return;
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const auto& type : types)
    names.push_back(typeName(*type));
  throw InputError(fmt::format("@{} needs {} {} ({}), and got {}", function.name, types.size(),
                               flag, fmt::join(names, ", "), given));
}

class Metrics {
public:
  template <typename Work>
  void timePhase(const std::string& name, Work work) {
    double wall = seconds(CLOCK_MONOTONIC);
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    {
      ProfileRegion region("irfarm " + name);
      work();
    }
    cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    phases.push_back(fmt::format(R"({{"name": "{}", "cpu_s": {:.9f}, "wall_s": {:.9f}}})", name,
                                 cpu, seconds(CLOCK_MONOTONIC) - wall));
  }

  void count(std::string_view name, std::uint64_t value, std::string_view unit) {
    counters.push_back(fmt::format(
        R"({{"name": "{}", "value": {}, "unit": "{}", "better": "lower", "exact": true}})", name,
        value, unit));
  }

  std::string toJson() const {
    return fmt::format("{{\"phases\": [\n  {}],\n \"counters\": [\n  {}]}}\n",
                       fmt::join(phases, ",\n  "), fmt::join(counters, ",\n  "));
  }

private:
  static double seconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
  }

  std::vector<std::string> phases;
  std::vector<std::string> counters;
};

/// Members are in the order of their dependence, so that an error frees them safely.
class Invocation {
public:
  explicit Invocation(const RunOptions& options) : options(options) {}

  void load() {
    concerning(options.module, [&] {
      module = module::deserialize(readFile(options.module));
      function = &findFunction(module, options.function);
      device = openDevice(module);
    });
    checkCount(*function, "--input", options.inputs.size(), function->arguments);
    if (!options.outputs.empty())
      checkCount(*function, "--output", options.outputs.size(), function->results);
    for (const std::string& path : options.inputs)
      concerning(fmt::format("input {} ({})", inputs.size(), path), [&] {
        inputs.push_back(decodeNpy(readFile(path)));
        checkArgument(*function->arguments[inputs.size() - 1], inputs.back());
      });
    executor = std::make_unique<Executor>(module, *device);
    for (const WatchRequest& request : options.watches) {
      std::vector<std::uint32_t> numbers = findWatches(module, request.name);
      if (numbers.size() > 1 && !request.file.empty())
        throw InputError(fmt::format("path '{}' has {} fields, and a file holds one, such as '{}'",
                                     request.name, numbers.size(), module.watches[numbers[0]]));
      for (std::uint32_t number : numbers) {
        executor->watch(number);
        watches.push_back({number, request.file});
      }
    }
  }

  void submit() {
    values = executor->submit(*function, inputs);
    inputs.clear();
  }

  void execute() { values = executor->execute(*function, std::move(values)); }

  Counters teardown() {
    std::vector<Array> results = executor->fetch(*function, values);
    for (Watch& watch : watches)
      watch.value = executor->fetchWatched(watch.number);
    Counters counters = executor->counters();
    values = {};
    executor.reset();
    device.reset();
    for (std::size_t at = 0; at < results.size(); ++at) {
      if (!options.outputs.empty()) {
        writeFile(options.outputs[at], encodeNpy(results[at]));
        continue;
      }
      module::TypeT type = *function->results[at];
      type.shape = results[at].shape;
      fmt::print("{} = {}\n", typeName(type), formatElements(results[at]));
    }
    for (const Watch& watch : watches)
      report(watch);
    if (std::fflush(stdout) != 0)
      throw InputError(fmt::format("cannot print the results: {}", std::strerror(errno)));
    return counters;
  }

private:
  struct Watch {
    std::uint32_t number;
    std::string file;
    std::optional<Array> value;
  };

  void report(const Watch& watch) const {
    const std::string& name = module.watches[watch.number];
    if (!watch.value)
      throw ExecutionError(fmt::format("@{} never reached path '{}'", function->name, name));
    if (watch.file.empty())
      fmt::print("{}: {} = {}\n", name, tensorTypeName(watch.value->element, watch.value->shape),
                 formatElements(*watch.value));
    else
      writeFile(watch.file, encodeNpy(*watch.value));
  }

  const RunOptions& options;
  module::ModuleT module;
  const module::FunctionT* function = nullptr;
  std::unique_ptr<Device> device;
  std::unique_ptr<Executor> executor;
  std::vector<Array> inputs;
  std::vector<Watch> watches;
  Values values; ///< The arguments, and then the results.
};

} // namespace

void run(const RunOptions& options) {
  Metrics metrics;
  Invocation invocation(options);
  Counters counters;
  metrics.timePhase("load", [&] { invocation.load(); });
  metrics.timePhase("submit", [&] { invocation.submit(); });
  metrics.timePhase("execute", [&] { invocation.execute(); });
  metrics.timePhase("teardown", [&] { counters = invocation.teardown(); });
  metrics.count("execute.dispatches", counters.dispatches, "dispatches");
  metrics.count("execute.transfers", counters.transfers, "transfers");
  metrics.count("execute.allocations", counters.allocations, "buffers");
  metrics.count("execute.copied_bytes", counters.copiedBytes, "bytes");
  metrics.count("execute.peak_bytes", counters.peakBytes, "bytes");
  if (!options.metrics.empty())
    writeFile(options.metrics, metrics.toJson());
}

} // namespace irfarm::runtime
