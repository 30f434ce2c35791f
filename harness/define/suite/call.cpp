#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/generate.h"
#include "harness/define/generate/reference/npy.h"
#include "harness/define/suite/sections.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::suite {
namespace {

double toTolerance(const Node& value) {
  const std::optional<double> number = parseNumber<double>(toText(value));
  if (!number || !std::isfinite(*number) || *number < 0)
    throw InputError(
        fmt::format("expected a number of 0 or more, such as 1e-4, found '{}'", toText(value)));
  return *number;
}

/// Opens each now, so that a wrong name does not wait for a build and a compilation.
std::vector<fs::path> readArrays(const Table& entry, std::string_view key, const fs::path& folder,
                                 std::uint32_t replicas) {
  std::vector<fs::path> paths;
  if (const Node* list = entry.find(key))
    for (const Node& item : oneOrMany(*list))
      entry.attempt(item, [&] {
        paths.push_back(folder / toRelativePath(item));
        try {
          for (const fs::path& path : generate::ofEachReplica(paths.back(), replicas))
            generate::NpyReader{path};
        } catch (const std::runtime_error& error) {
          throw InputError(error.what());
        }
      });
  return paths;
}

} // namespace

std::vector<fs::path> Call::files(std::uint32_t replicas) const {
  std::vector<fs::path> all;
  for (const std::vector<fs::path>* patterns : {&inputs, &expected})
    for (const fs::path& pattern : *patterns)
      std::ranges::move(generate::ofEachReplica(pattern, replicas), std::back_inserter(all));
  return all;
}

const Names& callKeys() {
  static const Names keys{"function", "inputs", "expected", "rtol", "atol"};
  return keys;
}

Call readCall(const Table& entry, const fs::path& folder, std::uint32_t replicas) {
  const std::string function = entry.name("function").value_or("");
  return {function.substr(function.starts_with('@') ? 1 : 0),
          readArrays(entry, "inputs", folder, replicas),
          readArrays(entry, "expected", folder, replicas), entry.read("rtol", toTolerance),
          entry.read("atol", toTolerance)};
}

} // namespace irfarm::suite
