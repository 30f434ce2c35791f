#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace irfarm::model {

/// What a case is called, in any run.
struct CaseKey {
  std::string workload;
  std::uint64_t size = 0; ///< 0 for a file.
  std::string file;

  /// In place of a file: the sum over all of a workload's, or without a workload, over the suite.
  static constexpr const char* allFiles = "*";

  bool isSum() const { return file == allFiles; }
  const CaseKey& key() const { return *this; }
  /// Its size or file: "4000".
  std::string part() const { return size > 0 ? std::to_string(size) : file; }
  /// As `--only` names it: "cse/4000".
  std::string name() const { return isSum() ? workload : workload + "/" + part(); }
  /// As reports show it: "cse 4000".
  std::string label() const {
    if (isSum())
      return workload.empty() ? "the whole suite" : "all of " + workload;
    return part().empty() ? workload : workload + " " + part();
  }
  /// Whether `--only GLOB` selects it. An empty one selects all.
  bool matches(const std::string& glob) const;
  /// Whether any does. None selects all.
  bool matches(const std::vector<std::string>& globs) const;

  auto operator<=>(const CaseKey&) const = default;
};

} // namespace irfarm::model
