// The bandwidth of compiled row and full reductions, beside Kokkos and CUB in the same process.

#include "benchmarks/reductions.h"
#include "runtime/devices/device.h"
#include "runtime/devices/host_device.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <dlfcn.h>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <numeric>
#include <random>
#include <sstream>

namespace irfarm::benchmarks {
namespace {

using module::InputError;

constexpr int rounds = 7;
/// The share of a reference's bandwidth that ours must reach.
constexpr double hostGoal = 1.0, gpuGoal = 0.9;

/// Launches the kernels of one function itself, so that the time is theirs alone. A sum is one
/// kernel, after a fill where the target does not fuse that.
class CompiledSums final : public RowSums {
public:
  CompiledSums(const module::ModuleT& module, runtime::Device& device, const Matrix& matrix)
      : device(device), queue(device.createQueue()), rows(matrix.rows) {
    std::uint64_t columns = matrix.columns;
    std::size_t bytes = rows * columns * sizeof(float);
    buffers = {device.allocate(bytes), device.allocate(rows * sizeof(float))};
    extents = rows == 1 ? std::vector{columns} : std::vector{rows, columns, rows};
    bool fills = module.kernels.size() == 4;
    std::uint32_t first = rows == 1 ? module.kernels.size() / 2 : 0;
    if (fills)
      launches.push_back(
          {first, std::span(buffers).last(1), std::span(extents).last(rows == 1 ? 0 : 1), "fill"});
    launches.push_back({fills ? first + 1 : first, buffers, extents, "sum"});
    device.upload(queue, {reinterpret_cast<const std::uint8_t*>(matrix.values), bytes}, buffers[0],
                  0);
    finish();
  }

  double time(int repeats) override {
    double start = now();
    for (int repeat = 0; repeat < repeats; ++repeat)
      for (const runtime::Launch& launch : launches)
        device.launch(queue, launch);
    finish();
    return now() - start;
  }

  std::vector<float> results() override {
    std::vector<float> sums(rows);
    device.download(queue, buffers[1], 0,
                    {reinterpret_cast<std::uint8_t*>(sums.data()), rows * sizeof(float)});
    finish();
    return sums;
  }

private:
  void finish() { device.synchronize(device.record(queue)); }

  double now() {
    std::chrono::duration<double> wall = std::chrono::steady_clock::now().time_since_epoch();
    return device.kernelSeconds(queue).value_or(wall.count());
  }

  runtime::Device& device;
  runtime::Queue queue;
  std::uint64_t rows;
  std::vector<runtime::BufferRef> buffers;
  std::vector<std::uint64_t> extents;
  std::vector<runtime::Launch> launches;
};

module::ModuleT loadModule(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw InputError("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  module::ModuleT module = module::deserialize(bytes.str());
  std::string outline;
  for (const auto& function : module.functions)
    outline += function->name + " ";
  for (const auto& kernel : module.kernels)
    outline += fmt::format("{}{}{} ", kernel->inputs, kernel->outputs, kernel->scalars);
  if (outline != "rows full 110 110 " && outline != "rows full 010 110 010 110 ")
    throw InputError(path + " is not compiled from benchmarks/reductions.mlir");
  return module;
}

/// Null unless its library is beside this program.
decltype(&irfarmCubSums) findCub() {
  auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("reductions_cub.so");
  if (!std::filesystem::exists(path))
    return nullptr;
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (!library)
    throw InputError(dlerror());
  return reinterpret_cast<decltype(&irfarmCubSums)>(dlsym(library, "irfarmCubSums"));
}

struct Contender {
  std::string name;
  std::unique_ptr<RowSums> sums;
  double goal = 0;
  double best = std::numeric_limits<double>::infinity();
};

/// Prints a line for each contender, and returns whether ours met every goal.
bool compare(const module::ModuleT& module, runtime::Device& device, const Matrix& matrix) {
  bool onGpu = module.target == "cuda";
  std::vector<Contender> contenders;
  contenders.push_back({"irfarm", std::make_unique<CompiledSums>(module, device, matrix)});
  if (auto kokkos = kokkosSums(matrix, onGpu))
    contenders.push_back({"Kokkos", std::move(kokkos), module.target == "host" ? hostGoal : 0});
  if (auto cub = onGpu ? findCub() : nullptr)
    contenders.push_back({"CUB", std::unique_ptr<RowSums>(cub(matrix)), gpuGoal});

  int repeats = onGpu ? 5 : 1;
  for (int round = 0; round < rounds; ++round)
    for (Contender& contender : contenders)
      contender.best = std::min(contender.best, contender.sums->time(repeats) / repeats);

  std::vector<float> expected;
  for (const float* row = matrix.values; std::ssize(expected) < matrix.rows; row += matrix.columns)
    expected.push_back(static_cast<float>(std::accumulate(row, row + matrix.columns, 0.0)));
  bool met = true;
  for (const Contender& contender : contenders) {
    std::string shape = fmt::format("{} x {}", matrix.rows, matrix.columns);
    if (contender.sums->results() != expected)
      throw std::runtime_error(fmt::format("{} has wrong sums for {}", contender.name, shape));
    double bytes = static_cast<double>(matrix.rows * (matrix.columns + 1)) * sizeof(float);
    double ratio = contender.best / contenders[0].best;
    met &= ratio >= contender.goal;
    fmt::print("{:>18}  {:<6}  {:>9.2f}  {:>8.2f}{}\n", shape, contender.name,
               1e-9 * bytes / contender.best, ratio,
               ratio < contender.goal ? fmt::format("  below {}", contender.goal) : "");
  }
  return met;
}

int run(std::span<char*> arguments) {
  if (arguments.empty() || arguments.size() > 2 || arguments[0][0] == '-')
    throw InputError("usage: reductions_benchmark MODULE [LOG2_ELEMENTS]\n"
                     "MODULE is benchmarks/reductions.mlir, compiled for any target. Exits with 1 "
                     "if a goal is missed.");
  module::ModuleT module = loadModule(arguments[0]);
  int exponent = module.target == "cuda" ? 28 : module.target == "host" ? 25 : 16;
  if (arguments.size() == 2) {
    std::string_view text = arguments[1];
    if (std::from_chars(text.begin(), text.end(), exponent).ptr != text.end() || exponent < 12 ||
        exponent > 30)
      throw InputError(fmt::format("LOG2_ELEMENTS is '{}', and must be from 12 to 30", text));
  }
  runtime::startKokkos();
  std::unique_ptr<runtime::Device> device = runtime::openDevice(module);

  // Sums of small integers are exact in any order, so answers must be equal.
  std::vector<float> values(std::size_t{1} << exponent);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run sums the same values.
  std::ranges::generate(values, [random = std::minstd_rand()]() mutable {
    return static_cast<float>(random() % 9) - 4;
  });
  if (module.target == "simt")
    fmt::print("simt runs on the CPU: these are not a GPU's times.\n");
  if (module.target == "cuda" && !findCub())
    fmt::print("CUB was not run: reductions_cub.so is not beside this program.\n");
  fmt::print("{:>18}  {:<6}  {:>9}  {:>8}\n", "f32 sums", "code", "GB/s", "ours/its");
  bool met = true;
  std::int64_t count = std::ssize(values);
  for (std::int64_t columns : std::initializer_list<std::int64_t>{1024, 4099, 1 << 16, 1 << 22})
    if (count / columns > 1)
      met &= compare(module, *device, {count / columns, columns, values.data()});
  met &= compare(module, *device, {1, count, values.data()});
  return met ? 0 : 1;
}

} // namespace
} // namespace irfarm::benchmarks

int main(int argc, char** argv) {
  try {
    return irfarm::benchmarks::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "reductions_benchmark: error: %s\n", error.what());
    return 2;
  }
}
