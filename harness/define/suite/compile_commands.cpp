#include "harness/define/suite/compile_commands.h"

#include "harness/base/support/bounded_file.h"
#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/json_input.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/limits.h"
#include "harness/define/suite/precompiled_headers.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::suite {
namespace {

using Words = std::initializer_list<std::string_view>;

bool startsWithOneOf(std::string_view word, Words starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return word.starts_with(start); });
}

/// How many words, from this one on, ask for an object file or a dependency file.
std::size_t outputWords(std::string_view word) {
  if (isAnyOf(word, {"-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics"}))
    return 2;
  const bool isJoinedOutput =
      word.starts_with("-o") && !startsWithOneOf(word, {"-obj", "-opt", "-openmp"});
  return isJoinedOutput || isAnyOf(word, {"-c", "--", "-M", "-MM", "-MD", "-MMD", "-MP", "-MG"}) ||
                 startsWithOneOf(word,
                                 {"--output=", "-MF", "-MT", "-MQ", "-MJ", "-Wp,-MD,", "-Wp,-MMD,"})
             ? 1
             : 0;
}

Command keptArguments(const Command& words, const InputFile& file) {
  const bool hasLauncher = !words.empty() && isAnyOf(fs::path(words[0]).filename().string(),
                                                     {"ccache", "sccache", "distcc", "icecc"});
  Command kept;
  for (std::size_t at = hasLauncher ? 2 : 1; at < words.size();) {
    const std::string& word = words[at];
    std::error_code ignored;
    if ((word.starts_with("-X") || word == "-mllvm") && at + 1 < words.size()) {
      // The next word is another tool's, whatever it looks like.
      kept.insert(kept.end(), {word, words[at + 1]});
      at += 2;
    } else if (const std::size_t count = outputWords(word)) {
      at += count;
    } else {
      if (word.starts_with('-') || !fs::equivalent(file.folder / word, file.path, ignored))
        kept.push_back(word);
      ++at;
    }
  }
  return kept;
}

std::string textOf(const JsonValue& value) {
  std::optional<std::string> text = value.text();
  if (!text)
    value.reject("text");
  return std::move(*text);
}

InputFile readEntry(const JsonValue& entry, const fs::path& base, fs::path& output) {
  InputFile file;
  file.folder = (base / textOf(entry["directory"])).lexically_normal();
  if (!file.folder.has_filename())
    file.folder = file.folder.parent_path();
  file.path = (file.folder / textOf(entry["file"])).lexically_normal();
  std::error_code ignored;
  if (!fs::is_directory(file.folder, ignored) || !fs::is_regular_file(file.path, ignored))
    throw InputError(
        fmt::format("{} does not exist; configure and build the project first",
                    (fs::is_directory(file.folder, ignored) ? file.path : file.folder).string()));
  Command words;
  if (entry["arguments"].isArray()) {
    for (const JsonValue& word : entry["arguments"].items())
      words.push_back(textOf(word));
  } else {
    const std::string line = textOf(entry["command"]);
    try {
      words = shellWords(line);
    } catch (const InputError&) {
      entry["command"].reject("a command with no unclosed quote");
    }
  }
  file.args = keptArguments(words, file);
  if (const auto flag = std::ranges::find(words, "-o"); words.end() - flag > 1)
    output = (file.folder / flag[1]).lexically_normal();
  return file;
}

std::vector<InputFile> readEntries(const JsonValue& root, const fs::path& database) {
  std::vector<InputFile> files;
  std::vector<fs::path> outputs;
  if (root.isArray())
    for (const JsonValue& entry : root.items())
      files.push_back(readEntry(entry, database.parent_path(), outputs.emplace_back()));
  if (files.empty())
    throw InputError("it is not a list of one or more commands");
  separatePrecompiledHeaders(files, outputs);
  return files;
}

} // namespace

std::vector<InputFile> readCompileCommands(const fs::path& database) {
  const std::string text =
      readBoundedText(database, limits::compileCommandsBytes, "compile_commands");
  try {
    return readEntries(JsonDocument(text).root(), database);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", database.string(), error.what()));
  }
}

} // namespace irfarm::suite
