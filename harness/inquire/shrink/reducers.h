#pragma once

#include "harness/base/support/files.h"
#include "harness/inquire/shrink/stages.h"

namespace irfarm::shrink {

/// The installed reducers of one language: mlir-reduce, llvm-reduce or C-Vise.
class Reducers {
public:
  /// Those beside the commands' programs come first, since they print what those can read.
  /// `fileName` is what to call the input. Throws InputError if none is installed.
  Reducers(Language language, const std::array<std::string, 2>& commands, fs::path fileName,
           double patienceSeconds);

  /// As Tools::reduce. A release that cannot work on the input gives way to the next.
  std::string reduce(Search& search, Depth depth);

private:
  std::string reduceWith(const fs::path& program, Search& search, Depth depth) const;

  Language language;
  fs::path fileName;
  double patienceSeconds;
  std::vector<fs::path> programs;
};

} // namespace irfarm::shrink
