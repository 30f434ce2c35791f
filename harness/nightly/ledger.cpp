#include "harness/nightly/ledger.h"

#include "harness/git/repository.h"
#include "harness/record/json.h"
#include "harness/store/format.h"
#include "harness/support/error.h"
#include "harness/support/hash.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <set>
#include <sys/file.h>

namespace irfarm::nightly {

using record::Json;

namespace {

/// The name itself where that is safe, and else something like it with a hash.
std::string fileNameOf(const std::string& name, std::size_t longest = 72) {
  std::string safe = name.substr(0, longest);
  for (char& letter : safe)
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '-' && letter != '_')
      letter = '_';
  return safe == name ? safe : fmt::format("{}.{:08x}", safe, hashBytes(name) >> 32);
}

std::string suffixOf(const plan::Selection& selection) {
  std::string suffix;
  if (const std::set names(selection.subjects.begin(), selection.subjects.end()); !names.empty())
    suffix += "@subject-" + fileNameOf(fmt::format("{}", fmt::join(names, ",")), 24);
  if (!selection.only.empty())
    suffix += "@only-" + fileNameOf(selection.only, 24);
  return suffix;
}

} // namespace

Ledger::Ledger(const fs::path& store, const std::string& suite, const std::string& branch,
               const plan::Selection& selection)
    : whole(store / "nights" / (fileNameOf(suite) + "@" + fileNameOf(branch))),
      root(whole.string() + suffixOf(selection)) {}

bool Ledger::tryLock() {
  fs::create_directories(root);
  lock = openFile(root / "lock", O_WRONLY | O_CREAT);
  // Some cluster file systems have no locks at all.
  return ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

State Ledger::read() const {
  const fs::path path = (fs::exists(root / "state.json") ? root : whole) / "state.json";
  if (!fs::exists(path))
    return {};
  try {
    const Json json = Json::parse(readFile(path));
    store::requireKnownFormat(json.at("format_version"));
    State state{json.at("head")};
    for (const Json& each : json.at("anchors"))
      state.anchors[each.at("subject")][each.at("workload")] = {each.at("commit"),
                                                                each.at("nights")};
    return state;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("cannot read {}: {}. Without that file, the next night records "
                                 "a new baseline",
                                 path.string(), error.what()));
  }
}

void Ledger::write(const State& state) const {
  Json anchors = Json::array();
  for (const auto& [variant, workloads] : state.anchors)
    for (const auto& [workload, anchor] : workloads)
      anchors.push_back({{"subject", variant},
                         {"workload", workload},
                         {"commit", anchor.commit},
                         {"nights", anchor.nights}});
  const Json json{
      {"format_version", store::formatVersion}, {"head", state.head}, {"anchors", anchors}};
  publishFile(root / "state.json", record::toText(json) + '\n');
}

fs::path Ledger::publish(const std::string& head,
                         const std::map<std::string, std::string>& files) const {
  const std::string name =
      fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::gmtime(std::time(nullptr)), git::shortHash(head));
  fs::create_directories(root / name);
  for (const auto& [file, content] : files)
    publishFile(root / name / file, content);
  // The link is a convenience, which a file share may not offer.
  std::error_code ignored;
  fs::remove(root / "latest.tmp", ignored);
  fs::create_directory_symlink(name, root / "latest.tmp", ignored);
  fs::rename(root / "latest.tmp", root / "latest", ignored);
  return root / name;
}

fs::path Ledger::latest() const {
  std::error_code error;
  const fs::path name = fs::read_symlink(root / "latest", error);
  return error ? fs::path() : root / name;
}

} // namespace irfarm::nightly
