// Calls a module on the cases that compiler/execution/programs.py recorded, and compares the
// results. It needs no NumPy, and one process serves all the cases, because starting CUDA is slow.

#include "runtime/devices/device.h"
#include "runtime/npy/npy.h"
#include "runtime/tools/run.h"

#include <cmath>
#include <cstring>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

namespace irfarm::runtime {
namespace {

namespace fs = std::filesystem;
using module::Element;

std::string contentsOf(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw module::InputError("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

/// STEM0.npy, STEM1.npy and so on, as far as they exist.
std::vector<std::string> numbered(const fs::path& stem) {
  std::vector<std::string> paths;
  for (std::string path; fs::exists(path = fmt::format("{}{}.npy", stem.string(), paths.size()));)
    paths.push_back(path);
  return paths;
}

template <typename T>
T elementOf(const Array& array, std::size_t index) {
  T value;
  std::memcpy(&value, array.data.data() + index * sizeof value, sizeof value);
  return value;
}

double floatAt(const Array& array, std::size_t index) {
  if (array.element == Element::F16)
    return widenHalf(elementOf<std::uint16_t>(array, index));
  if (array.element == Element::BF16)
    return widenBfloat(elementOf<std::uint16_t>(array, index));
  return array.element == Element::F32 ? elementOf<float>(array, index)
                                       : elementOf<double>(array, index);
}

/// By the rule of numpy.testing.assert_allclose, with one tolerance for both of its own.
void compare(const Array& actual, const Array& expected, double tolerance) {
  if (actual.element != expected.element || actual.shape != expected.shape)
    throw std::runtime_error(fmt::format("got a {}, and expected a {}",
                                         module::tensorTypeName(actual.element, actual.shape),
                                         module::tensorTypeName(expected.element, expected.shape)));
  if (actual == expected)
    return;
  if (actual.element < Element::F16)
    throw std::runtime_error(
        fmt::format("got {}, and expected {}", formatElements(actual), formatElements(expected)));
  for (std::size_t index = 0; index < actual.data.size() / byteWidth(actual.element); ++index) {
    double got = floatAt(actual, index);
    double wanted = floatAt(expected, index);
    if (std::isfinite(wanted) ? std::abs(got - wanted) <= tolerance * (1 + std::abs(wanted))
                              : got == wanted || (std::isnan(got) && std::isnan(wanted)))
      continue;
    throw std::runtime_error(fmt::format("element {} is {}, and must be {}", index, got, wanted));
  }
}

/// Throws unless the case passes.
void replay(const std::string& module, const fs::path& folder, const fs::path& scratch) {
  auto description = nlohmann::json::parse(contentsOf(folder / "case.json"));
  std::vector<std::string> expected = numbered(folder / "expected");
  RunOptions options{.module = module, .function = description.at("function")};
  options.inputs = numbered(folder / "in");
  while (options.outputs.size() < expected.size())
    options.outputs.push_back(scratch / fmt::format("out{}.npy", options.outputs.size()));
  std::string pattern = description.value("error", "");
  try {
    run(options);
  } catch (const ExecutionError& error) {
    if (pattern.empty() || !std::regex_search(error.what(), std::regex(pattern)))
      throw;
    return;
  }
  if (!pattern.empty())
    throw std::runtime_error("it ran, and must fail with " + pattern);
  for (std::size_t number = 0; number < expected.size(); ++number)
    compare(decodeNpy(contentsOf(options.outputs[number])), decodeNpy(contentsOf(expected[number])),
            description.at("tolerance").at(number));
}

int replayAll(const std::string& path, const fs::path& cases, const fs::path& scratch) {
  module::ModuleT module = module::deserialize(contentsOf(path));
  // While one device is open, the GPU's context outlives those that each case opens.
  std::unique_ptr<Device> keeper = openDevice(module);
  fs::create_directories(scratch);
  int count = 0;
  int failures = 0;
  for (fs::path folder; fs::exists(folder = cases / std::to_string(count)); ++count) {
    try {
      replay(path, folder, scratch);
    } catch (const std::exception& error) {
      fmt::print("FAILED {}: {}\n", folder.string(), error.what());
      std::fflush(stdout);
      ++failures;
    }
  }
  fmt::print("{} of {} cases passed on {}\n", count - failures, count, module.target);
  return failures == 0 && count > 0 ? 0 : 1;
}

} // namespace
} // namespace irfarm::runtime

int main(int argc, char** argv) {
  try {
    if (argc != 4)
      throw std::runtime_error("usage: irfarm-replay MODULE CASES_FOLDER SCRATCH_FOLDER");
    return irfarm::runtime::replayAll(argv[1], argv[2], argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "irfarm-replay: error: %s\n", error.what());
    return 2;
  }
}
