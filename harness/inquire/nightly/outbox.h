#pragma once

#include "harness/base/support/files.h"
#include "harness/define/suite/suite.h"

#include <functional>

namespace irfarm::nightly {

/// Gives each night's report to the suite's `notify`, and keeps it until that has succeeded.
class Outbox {
public:
  Outbox(const suite::Suite& suite, fs::path nightFolder)
      : suite(suite), nightFolder(std::move(nightFolder)) {}

  void add(const std::map<std::string, std::string>& variables, const std::string& report) const;

  /// Oldest first, with those that the same command left under another name for the suite or the
  /// branch. False, after telling `warn` why, if any is left.
  bool send(const std::function<void(const std::string&)>& warn) const;

private:
  const suite::Suite& suite;
  fs::path nightFolder;
};

} // namespace irfarm::nightly
