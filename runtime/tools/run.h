#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm::runtime {

/// The reconstructed upstream bugs that `--legacy` can select.
inline constexpr std::array<std::string_view, 1> legacyNames{"cleanup"};

/// Each replica takes threads and a copy of the kernels.
inline constexpr unsigned maxReplicas = 256;

struct WatchRequest {
  std::string name;
  std::string file; ///< The value is printed when this is empty.
};

/// In the paths of inputs, outputs and watches, `{replica}` stands for the replica's number.
struct RunOptions {
  std::string module;
  std::string function = "main";
  std::vector<std::string> inputs;  ///< Paths of .npy files.
  std::vector<std::string> outputs; ///< Results are printed when there are none.
  std::string metrics;              ///< No metrics when empty.
  std::string profile;
  std::string trace;
  std::string kernels;
  unsigned replicas = 1;
  std::vector<WatchRequest> watches;
  std::set<std::string> legacy;
};

/// A line for each public function, as "main(tensor<?xf32>) -> (f32)". Throws module::InputError.
std::string listSignatures(const std::string& path);

/// Loads a module and calls one function. Throws module::InputError and ExecutionError.
void run(const RunOptions& options);

} // namespace irfarm::runtime
