#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/compile_commands.h"
#include "harness/define/suite/glob.h"
#include "harness/define/suite/sections.h"
#include "harness/define/suite/variables.h"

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

void listEntry(const Table& table, const Node& entry, const fs::path& folder,
               std::uint32_t replicas, std::vector<Listed>& listed) {
  const Node* pattern = &entry;
  Command args;
  Call call;
  if (entry.kind == Node::Kind::Table) {
    const Table fields = table.nested(entry);
    Names keys = callKeys();
    for (const std::string& key : keys)
      if (fields.has(key) && (table.has("command") || table.has("stop_after")))
        fields.complain(key, "is for the bundled runtime, which a workload with `command` or "
                             "`stop_after` does not use");
    keys.insert(keys.end(), {"path", "args"});
    fields.allowOnly(keys);
    fields.require("path", "an entry of files needs one");
    pattern = fields.find("path");
    args = fields.arguments("args");
    call = readCall(fields, folder, replicas);
  }
  if (!pattern)
    return;

  Command label = args;
  if (!call.function.empty())
    label.push_back(call.function);
  for (const fs::path& input : call.inputs)
    label.push_back(input.filename());
  const Command expanded = expand(args, {{"suite_dir", Value{{folder}}}});
  for (const fs::path& path : findFiles(folder, toRelativePath(*pattern)))
    listed.push_back({{.path = path, .args = expanded, .call = call}, shellJoin(label)});
}

/// The checkout that `path` is in, or an empty path.
fs::path checkoutOf(const fs::path& path) {
  std::error_code ignored;
  for (fs::path folder = path.parent_path(); folder != folder.root_path();
       folder = folder.parent_path())
    if (fs::exists(folder / ".git", ignored))
      return folder;
  return {};
}

/// Names each file by its path below the suite's folder, or else below the root of its checkout,
/// or else below the folder that all the remaining ones share.
void nameByPath(std::vector<Listed>& listed, const fs::path& folder) {
  std::vector<InputFile*> remaining;
  fs::path shared;
  for (auto& [file, label] : listed) {
    const fs::path path = file.path.lexically_normal();
    if (const fs::path root = isWithin(path, folder) ? folder : checkoutOf(path); !root.empty()) {
      file.name = path.lexically_relative(root);
      continue;
    }
    if (remaining.empty())
      shared = path.parent_path();
    while (shared != shared.root_path() && !isWithin(path, shared))
      shared = shared.parent_path();
    remaining.push_back(&file);
  }
  for (InputFile* file : remaining)
    file->name = file->path.lexically_normal().lexically_relative(shared);
}

std::vector<InputFile> nameDistinctFiles(std::vector<Listed> listed) {
  const auto identity = [](const Listed& entry) {
    return std::tie(entry.file.path, entry.file.args, entry.file.folder,
                    entry.file.precompiledHeader, entry.file.call);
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

std::string toRelativePath(const Node& value) {
  constexpr std::string_view here = "{suite_dir}/";
  const std::string path = toText(value);
  if (path.empty())
    throw InputError("a path must not be empty");
  return path.starts_with(here) ? path.substr(here.size()) : path;
}

std::vector<InputFile> readInputFiles(const Table& table, const fs::path& folder,
                                      std::uint32_t replicas) {
  std::vector<Listed> listed;
  if (const Node* entries = table.find("files")) {
    if (oneOrMany(*entries).empty())
      table.complain("files", "the list is empty");
    for (const Node& entry : oneOrMany(*entries))
      table.attempt(entry, [&] { listEntry(table, entry, folder, replicas, listed); });
  }
  if (const Node* database = table.find("compile_commands"))
    table.attempt(*database, [&] {
      for (InputFile& file : readCompileCommands(folder / toRelativePath(*database)))
        listed.push_back({std::move(file)});
    });
  nameByPath(listed, folder);
  return nameDistinctFiles(std::move(listed));
}

} // namespace irfarm::suite
