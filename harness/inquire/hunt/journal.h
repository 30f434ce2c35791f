#pragma once

#include "harness/base/support/claims.h"
#include "harness/inquire/hunt/hunt.h"

#include <functional>

namespace irfarm::hunt {

/// One hunt's file in a store: a line of JSON for its header, and one for each report as it comes.
class Journal {
public:
  /// Creates the file, or with `resumes`, goes on with it. Throws InputError if another job has it.
  Journal(const fs::path& store, const Header& header, bool resumes);

  void add(const probe::Report& report, double secondsSoFar);
  void finish(double seconds);

private:
  void append(const std::string& line);

  fs::path path;
  Claims claims;
  Claim claim;
  Descriptor file;
};

/// The newest hunt in the store whose header it `wants`. A damaged
/// line costs only itself, and a damaged file is named through `warn`.
std::optional<Hunt> findHunt(const fs::path& store, const std::function<bool(const Header&)>& wants,
                             const std::function<void(const std::string&)>& warn);

} // namespace irfarm::hunt
