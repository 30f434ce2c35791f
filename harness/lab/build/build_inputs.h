#pragma once

// Builds are alike only if the files outside their checkouts were: compilers, headers, scripts.
// Each build is watched, and adds the files that it used to those of its *generation*. When one of
// them changes, a new generation begins, and since that is part of every key, all is built again.

#include "harness/lab/build/cache.h"
#include "harness/lab/build/command_runner.h"
#include "harness/lab/build/file_facts.h"

namespace irfarm::build {

/// Those of one recipe, in the cache.
class BuildInputs {
public:
  struct Generation {
    std::string name;
    bool isWatched = true; ///< If not, nothing shows that a later build would be like its others.
    std::string news;      ///< Why it has just begun, if another came before.
  };

  /// Files under `passedOver` are no inputs, unless they are run.
  BuildInputs(Cache& cache, const std::string& recipe, std::vector<fs::path> passedOver);

  /// The one that holds now.
  Generation current();
  Generation renew(const std::string& why);

  /// Takes in a build of that generation.
  void learn(const std::string& generation, const Trace& trace);

private:
  struct Record;

  Record read() const;
  void write(const Record& record) const;
  Generation begin(Record record, const std::string& why) const;
  bool isInput(const fs::path& path, launcher::Use use) const;

  Cache& cache;
  std::string key;
  std::vector<fs::path> passedOver;
};

} // namespace irfarm::build
