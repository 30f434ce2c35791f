#include "runtime/tools/run.h"

#include "runtime/devices/host_device.h"
#include "runtime/executor/executor.h"
#include "runtime/npy/npy.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <deque>
#include <filesystem>
#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::runtime {
namespace {

using module::InputError;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Stops early in a file that does not start with `magic`, which may be endless.
std::string readFile(const std::string& path, std::string_view magic) {
  File file(std::fopen(path.c_str(), "rb"));
  std::string bytes;
  std::array<char, 65536> chunk;
  while (file && !std::feof(file.get()) && !std::ferror(file.get()) &&
         (bytes.empty() || bytes.starts_with(magic)))
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  if (!file || std::ferror(file.get()))
    throw InputError(std::strerror(errno));
  return bytes;
}

/// An older plain file stays as it was unless all is written.
void writeFile(const std::string& path, std::string_view bytes) {
  std::error_code ignored;
  const bool replaces =
      std::filesystem::is_regular_file(std::filesystem::symlink_status(path, ignored));
  const std::string draft = replaces ? fmt::format("{}.{}.tmp", path, ::getpid()) : path;
  File file(std::fopen(draft.c_str(), "wb"));
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0 || (replaces && std::rename(draft.c_str(), path.c_str()) != 0)) {
    const std::string cause = std::strerror(errno);
    if (replaces)
      std::remove(draft.c_str());
    throw InputError(fmt::format("cannot write {}: {}", path, cause));
  }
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

std::string typeList(const std::vector<std::unique_ptr<module::TypeT>>& types) {
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const auto& type : types)
    names.push_back(typeName(*type));
  return fmt::format("{}", fmt::join(names, ", "));
}

void checkCount(const module::FunctionT& function, std::string_view flag, std::size_t given,
                const std::vector<std::unique_ptr<module::TypeT>>& types) {
  if (given == types.size())
    return;
  throw InputError(fmt::format("@{} needs {} {} ({}), and got {}", function.name, types.size(),
                               flag, typeList(types), given));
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

  /// For the latest phase.
  void addDeviceTime(double seconds) {
    std::string& phase = phases.back();
    phase.insert(phase.size() - 1, fmt::format(R"(, "device_s": {:.9f})", seconds));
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

constexpr std::string_view placeholder = "{replica}";

std::string pathFor(std::string path, unsigned replica) {
  for (std::size_t at = path.find(placeholder); at != path.npos; at = path.find(placeholder, at))
    path.replace(at, placeholder.size(), std::to_string(replica));
  return path;
}

void requireOutputsApart(const RunOptions& options) {
  std::vector<std::string> outputs = options.outputs;
  outputs.insert(outputs.end(), {options.metrics, options.profile, options.trace, options.kernels});
  for (const WatchRequest& watch : options.watches)
    outputs.push_back(watch.file);
  std::set inputs{options.module};
  for (unsigned replica = 0; replica < options.replicas; ++replica)
    for (const std::string& input : options.inputs)
      inputs.insert(pathFor(input, replica));
  std::error_code ignored;
  for (unsigned replica = 0; replica < options.replicas; ++replica)
    for (const std::string& pattern : outputs)
      if (const std::string path = pathFor(pattern, replica);
          std::filesystem::is_regular_file(path, ignored))
        for (const std::string& input : inputs)
          if (std::filesystem::equivalent(path, input, ignored))
            throw InputError(path + " is an input, and is left as it is");
}

/// Members are in the order of their dependence, so that an error frees them safely.
class Invocation {
public:
  explicit Invocation(const RunOptions& options)
      : options(options), collectives(options.replicas) {}

  void load() {
    concerning(options.module, [&] {
      module = module::deserialize(readFile(options.module, module::fileMagic));
      function = &findFunction(module, options.function);
      for (unsigned number = 0; number < options.replicas; ++number)
        replicas.push_back({number, openDevice(module, number)});
    });
    checkCount(*function, "--input", options.inputs.size(), function->arguments);
    if (!options.outputs.empty())
      checkCount(*function, "--output", options.outputs.size(), function->results);
    if (!options.profile.empty() || !options.trace.empty() || !options.kernels.empty())
      timeline = std::make_unique<Timeline>(module, !options.trace.empty());
    for (Replica& replica : replicas)
      prepare(replica);
  }

  void submit() {
    for (Replica& replica : replicas) {
      replica.values = replica.executor->submit(*function, replica.inputs);
      replica.inputs.clear();
    }
  }

  /// Gives the longest time that a device's own clock counted.
  std::optional<double> execute() {
    collectives.runReplicas([&](unsigned number) {
      Replica& replica = replicas[number];
      replica.values = replica.executor->execute(*function, std::move(replica.values));
    });
    std::optional<double> seconds;
    for (Replica& replica : replicas)
      seconds = std::max(seconds, replica.executor->kernelSeconds());
    return seconds;
  }

  void teardown(Metrics& metrics) {
    count(metrics);
    if (!options.kernels.empty())
      writeFile(options.kernels, timeline->kernelReport(*replicas.front().device));
    for (Replica& replica : replicas) {
      std::vector<Array> results = replica.executor->fetch(*function, replica.values);
      for (Watch& watch : replica.watches)
        watch.value = replica.executor->fetchWatched(watch.number);
      replica.values = {};
      replica.executor.reset();
      replica.device.reset();
      report(replica, results);
    }
    if (std::fflush(stdout) != 0)
      throw InputError(fmt::format("cannot print the results: {}", std::strerror(errno)));
    if (!options.profile.empty())
      writeFile(options.profile, timeline->profile());
    if (!options.trace.empty())
      writeFile(options.trace, timeline->trace());
  }

private:
  struct Watch {
    std::uint32_t number;
    std::string file;
    std::optional<Array> value;
  };

  struct Replica {
    unsigned number;
    std::unique_ptr<Device> device;
    std::unique_ptr<Executor> executor;
    std::vector<Array> inputs;
    std::vector<Watch> watches;
    Values values; ///< The arguments, and then the results.
  };

  void prepare(Replica& replica) {
    std::vector<Array>& inputs = replica.inputs;
    for (const std::string& pattern : options.inputs) {
      std::string path = pathFor(pattern, replica.number);
      // A shared path is read once, since it may be a pipe.
      if (replica.number > 0 && path == pattern) {
        inputs.push_back(replicas.front().inputs[inputs.size()]);
        continue;
      }
      concerning(fmt::format("input {} ({})", inputs.size(), path), [&] {
        inputs.push_back(decodeNpy(readFile(path, npyMagic)));
        checkArgument(*function->arguments[inputs.size() - 1], inputs.back());
      });
    }
    replica.executor = std::make_unique<Executor>(
        module, *replica.device,
        Setting{&collectives, replica.number, timeline.get(), options.legacy.contains("cleanup")});
    for (const WatchRequest& request : options.watches) {
      std::vector<std::uint32_t> numbers = findWatches(module, request.name);
      if (numbers.size() > 1 && !request.file.empty())
        throw InputError(fmt::format("path '{}' has {} fields, and a file holds one, such as '{}'",
                                     request.name, numbers.size(), module.watches[numbers[0]]));
      for (std::uint32_t number : numbers) {
        replica.executor->watch(number);
        replica.watches.push_back({number, request.file});
      }
    }
  }

  /// The results are still alive, and all that the program freed is not.
  void count(Metrics& metrics) {
    Counters total;
    graph::Census left;
    for (Replica& replica : replicas) {
      const Counters& counters = replica.executor->counters();
      total.dispatches += counters.dispatches;
      total.transfers += counters.transfers;
      total.allocations += counters.allocations;
      total.copiedBytes += counters.copiedBytes;
      total.peakBytes = std::max(total.peakBytes, counters.peakBytes);
      graph::Census census = replica.executor->census();
      left.liveCommands += census.liveCommands;
      left.staleEdges += census.staleEdges;
    }
    metrics.count("execute.dispatches", total.dispatches, "dispatches");
    metrics.count("execute.transfers", total.transfers, "transfers");
    metrics.count("execute.allocations", total.allocations, "buffers");
    metrics.count("execute.copied_bytes", total.copiedBytes, "bytes");
    metrics.count("execute.peak_bytes", total.peakBytes, "bytes");
    metrics.count("teardown.live_commands", left.liveCommands, "commands");
    metrics.count("teardown.stale_edges", left.staleEdges, "edges");
  }

  void report(const Replica& replica, const std::vector<Array>& results) const {
    std::string who = options.replicas > 1 ? fmt::format("replica {}: ", replica.number) : "";
    auto save = [&](const std::string& pattern, const Array& array) {
      std::string path = pathFor(pattern, replica.number);
      if (replica.number == 0 || path != pattern)
        writeFile(path, encodeNpy(array));
    };
    for (std::size_t at = 0; at < results.size(); ++at) {
      if (!options.outputs.empty()) {
        save(options.outputs[at], results[at]);
        continue;
      }
      module::TypeT type = *function->results[at];
      type.shape = results[at].shape;
      fmt::print("{}{} = {}\n", who, typeName(type), formatElements(results[at]));
    }
    for (const auto& [number, file, value] : replica.watches) {
      const std::string& name = module.watches[number];
      if (!value)
        throw ExecutionError(
            fmt::format("{}@{} never reached path '{}'", who, function->name, name));
      if (file.empty())
        fmt::print("{}{}: {} = {}\n", who, name, tensorTypeName(value->element, value->shape),
                   formatElements(*value));
      else
        save(file, *value);
    }
  }

  const RunOptions& options;
  module::ModuleT module;
  const module::FunctionT* function = nullptr;
  std::unique_ptr<Timeline> timeline;
  Collectives collectives;
  std::deque<Replica> replicas;
};

} // namespace

std::string listSignatures(const std::string& path) {
  std::string text;
  concerning(path, [&] {
    const module::ModuleT module = module::deserialize(readFile(path, module::fileMagic));
    for (const auto& function : module.functions)
      if (function->exported)
        text += fmt::format("{}({}) -> ({})\n", function->name, typeList(function->arguments),
                            typeList(function->results));
  });
  return text;
}

void run(const RunOptions& options) {
  requireOutputsApart(options);
  Metrics metrics;
  Invocation invocation(options);
  std::optional<double> deviceSeconds;
  metrics.timePhase("load", [&] { invocation.load(); });
  metrics.timePhase("submit", [&] { invocation.submit(); });
  metrics.timePhase("execute", [&] { deviceSeconds = invocation.execute(); });
  if (deviceSeconds)
    metrics.addDeviceTime(*deviceSeconds);
  metrics.timePhase("teardown", [&] { invocation.teardown(metrics); });
  if (!options.metrics.empty())
    writeFile(options.metrics, metrics.toJson());
}

} // namespace irfarm::runtime
