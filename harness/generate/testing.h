#pragma once

#include <cstdlib>
#include <fcntl.h>
#include <string>
#include <string_view>
#include <vector>

#include "harness/generate/generate.h"
#include "harness/support/files.h"
#include "harness/support/text.h"

/// Shared by this folder's tests.
namespace irfarm::generate {

inline std::string textOf(const Request& request) {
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

struct ToolResult {
  bool succeeded;
  std::string output;
  std::string errors;
};

/// Runs `command` with `input` as its standard input. A tool that hangs fails.
inline ToolResult runTool(const std::vector<std::string>& command, std::string_view input) {
  const TempFolder folder;
  const fs::path in = folder.path() / "in", out = folder.path() / "out",
                 err = folder.path() / "err";
  writeFile(in, input);
  const std::string line = "timeout 300 " + shellJoin(command) + " <" + shellQuote(in.string()) +
                           " >" + shellQuote(out.string()) + " 2>" + shellQuote(err.string());
  const int status =
      std::system(line.c_str()); // NOLINT(bugprone-command-processor): all is quoted.
  return {status == 0, readFile(out), readFile(err)};
}

} // namespace irfarm::generate
