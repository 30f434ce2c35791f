#pragma once

// Turns imported files into runs, each of one subject at one commit or date.

#include "harness/store/exchange/imported.h"

#include <functional>
#include <set>

namespace irfarm::exchange {

struct Source {
  std::string file;
  Imported content;
};

/// What the user says of all the files. What is set here overrules them.
struct Labels {
  std::string subject;
  std::string suite;
  std::string machine;
  std::string commit;
  std::optional<double> date;
  double threshold = model::Workload().threshold;
};

/// Throws InputError if a file's values would have no subject, or the labels contradict it.
void applyLabels(Source& source, const Labels& labels);

/// Where files with different labels would be pooled in one case, adds each label to the name.
void keepFilesApart(std::vector<Source>& sources);

/// What the store already has, so that a file can be imported twice.
class Stored {
public:
  /// Call for the older runs first. They need no samples.
  void add(const model::Run& run);
  /// Whether the batch is there, and no later one has taken its place.
  bool has(const Batch& batch, std::uint64_t digest) const;

private:
  using Point = std::tuple<std::string, std::string, std::string,
                           double>; ///< Suite, subject, commit and date.

  std::set<std::uint64_t> all;
  std::map<Point, std::map<CaseName, std::set<std::uint64_t>>> newest;
};

/// Gives `store` each run, oldest first and still without an id. A run lists its sources as its
/// `binaries`, each with a digest of its values. Those in `stored` are left out, and counted in the
/// result.
std::size_t makeRuns(const std::vector<Source>& sources, double threshold, const Stored& stored,
                     const std::function<void(model::Run)>& store);

} // namespace irfarm::exchange
