#include "harness/suite/compile_commands.h"
#include "harness/suite/glob.h"
#include "harness/suite/sections.h"
#include "harness/suite/variables.h"
#include "harness/support/files.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <tuple>

namespace irfarm::suite {
namespace {

struct Listed {
  InputFile file;
  std::string label; ///< Tells it from the same path with other arguments, on any checkout.
};

std::string toPath(const Node& value) {
  constexpr std::string_view here = "{suite_dir}/";
  const std::string path = toText(value);
  if (path.empty())
    throw InputError("a path must not be empty");
  return path.starts_with(here) ? path.substr(here.size()) : path;
}

void listEntry(const Table& table, const Node& entry, const fs::path& folder,
               std::vector<Listed>& listed) {
  const Node* pattern = &entry;
  Command args;
  if (entry.kind == Node::Kind::Table) {
    const Table fields = table.nested(entry);
    fields.allowOnly({"path", "args"});
    fields.require("path", "an entry of files needs one");
    pattern = fields.find("path");
    args = fields.arguments("args");
  }
  if (!pattern)
    return;
  const Command expanded = expand(args, {{"suite_dir", Value{{folder}}}});
  const std::string text = toPath(*pattern);
  for (const fs::path& path : findFiles(folder, text)) {
    const fs::path relative = path.lexically_relative(folder);
    const bool isElsewhere = text.starts_with('/') && *relative.begin() == "..";
    listed.push_back({{isElsewhere ? path : relative, path, expanded}, shellJoin(args)});
  }
}

std::vector<InputFile> nameDistinctFiles(std::vector<Listed> listed) {
  const auto identity = [](const Listed& entry) {
    return std::tie(entry.file.path, entry.file.args, entry.file.folder,
                    entry.file.precompiledHeader);
  };
  std::ranges::sort(listed, {}, identity);
  listed.erase(std::ranges::unique(listed, {}, identity).begin(), listed.end());

  std::map<fs::path, int> uses;
  for (const Listed& entry : listed)
    ++uses[entry.file.path];
  std::vector<InputFile> files;
  std::set<std::string> taken;
  std::map<std::string, int> repeats;
  for (auto& [file, label] : listed) {
    if (uses[file.path] > 1 && !label.empty())
      file.name += fmt::format(" ({})", label);
    const std::string stem = printable(file.name);
    file.name = stem;
    while (!taken.insert(file.name).second)
      file.name = fmt::format("{} #{}", stem, ++repeats[stem] + 1);
    files.push_back(std::move(file));
  }
  std::ranges::sort(files, {}, &InputFile::name);
  return files;
}

} // namespace

std::vector<InputFile> readInputFiles(const Table& table, const fs::path& folder) {
  std::vector<Listed> listed;
  if (const Node* entries = table.find("files")) {
    if (oneOrMany(*entries).empty())
      table.complain("files", "the list is empty");
    for (const Node& entry : oneOrMany(*entries))
      table.attempt(entry, [&] { listEntry(table, entry, folder, listed); });
  }
  if (const Node* database = table.find("compile_commands"))
    table.attempt(*database, [&] {
      for (InputFile& file : readCompileCommands(folder / toPath(*database))) {
        file.name = file.path.lexically_relative(folder);
        listed.push_back({std::move(file)});
      }
    });
  return nameDistinctFiles(std::move(listed));
}

} // namespace irfarm::suite
