#include "harness/suite/compile_commands.h"

#include "harness/suite/shell_words.h"
#include "harness/support/error.h"
#include "harness/support/files.h"

#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace irfarm::suite {
namespace {

using Words = std::initializer_list<std::string_view>;

bool isOneOf(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

bool startsWithOneOf(std::string_view word, Words starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return word.starts_with(start); });
}

/// How many words, from this one on, ask for an object file or a dependency file.
std::size_t outputWords(std::string_view word) {
  if (isOneOf(word, {"-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics"}))
    return 2;
  const bool isJoinedOutput =
      word.starts_with("-o") && !startsWithOneOf(word, {"-obj", "-opt", "-openmp"});
  return isJoinedOutput || isOneOf(word, {"-c", "--", "-M", "-MM", "-MD", "-MMD", "-MP", "-MG"}) ||
                 startsWithOneOf(word,
                                 {"--output=", "-MF", "-MT", "-MQ", "-MJ", "-Wp,-MD,", "-Wp,-MMD,"})
             ? 1
             : 0;
}

Command keptArguments(const Command& words, const InputFile& file) {
  const bool hasLauncher = !words.empty() && isOneOf(fs::path(words[0]).filename().string(),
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

std::string textOf(const nlohmann::json& value, std::string_view what) {
  if (!value.is_string() || value.get_ref<const std::string&>().find('\0') != std::string::npos)
    throw InputError(fmt::format("expected text in \"{}\"", what));
  return value.get<std::string>();
}

std::string member(const nlohmann::json& entry, const char* key) {
  if (!entry.contains(key))
    throw InputError(fmt::format("\"{}\" is missing", key));
  return textOf(entry[key], key);
}

InputFile readEntry(const nlohmann::json& entry, const fs::path& base) {
  InputFile file;
  file.folder = (base / member(entry, "directory")).lexically_normal();
  if (!file.folder.has_filename())
    file.folder = file.folder.parent_path();
  file.path = (file.folder / member(entry, "file")).lexically_normal();
  std::error_code ignored;
  if (!fs::is_directory(file.folder, ignored) || !fs::is_regular_file(file.path, ignored))
    throw InputError(
        fmt::format("{} does not exist; configure and build the project first",
                    (fs::is_directory(file.folder, ignored) ? file.path : file.folder).string()));
  Command words;
  if (entry.contains("arguments") && entry["arguments"].is_array()) {
    for (const nlohmann::json& word : entry["arguments"])
      words.push_back(textOf(word, "arguments"));
  } else {
    words = shellWords(member(entry, "command"));
  }
  file.args = keptArguments(words, file);
  return file;
}

} // namespace

std::vector<InputFile> readCompileCommands(const fs::path& database) {
  nlohmann::json entries;
  try {
    entries = nlohmann::json::parse(readFile(database));
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{} is not JSON: {:.240}", database.string(), error.what()));
  }
  if (!entries.is_array() || entries.empty())
    throw InputError(fmt::format("{} is not a list of one or more commands", database.string()));

  std::vector<InputFile> files;
  for (const nlohmann::json& entry : entries) {
    try {
      files.push_back(readEntry(entry, database.parent_path()));
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("entry {} of {}: {}", files.size() + 1, database.string(), error.what()));
    }
  }
  return files;
}

} // namespace irfarm::suite
