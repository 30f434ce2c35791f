#pragma once

#include <fcntl.h>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/support/files.h"
#include "harness/base/support/process.h"
#include "harness/define/generate/generate.h"

/// Shared by this folder's tests.
namespace irfarm::generate {

inline std::string textOf(const ShardSpec& request) {
  const TempFolder folder;
  emit(request, openFile(folder.path() / "input", O_WRONLY | O_CREAT).get());
  return readFile(folder.path() / "input");
}

inline std::size_t occurrences(std::string_view text, std::string_view piece) {
  std::size_t count = 0;
  for (std::size_t at = text.find(piece); at != std::string_view::npos;
       at = text.find(piece, at + 1))
    ++count;
  return count;
}

/// Runs `command` with `input` as its standard input. A tool that hangs fails.
inline ProcessResult runTool(const std::vector<std::string>& command, const std::string& input) {
  return runProcess({.arguments = command, .input = input, .timeoutSeconds = 300});
}

} // namespace irfarm::generate
