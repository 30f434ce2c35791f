#include "harness/lab/build/build_inputs.h"

#include "harness/base/support/path_sets.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <random>
#include <set>
#include <utility>

namespace irfarm::build {

using launcher::Use;

namespace {

/// What every program reads to learn of its host, its user and the network.
constexpr std::array hostFiles{
    "/etc/hosts",  "/etc/hostname", "/etc/host.conf",  "/etc/resolv.conf",
    "/etc/passwd", "/etc/group",    "/etc/machine-id", "/etc/nsswitch.conf",
    "/etc/mtab",   "/etc/ssl",      "/etc/pki",        "/etc/ld.so.cache",
    "/run",        "/var/run",      "/var/lib/sss",    "/var/log",
    "/proc",       "/sys",          "/dev/pts"};

/// These hand their work to a process that the watch does not see.
constexpr std::array clients{"docker", "podman", "sccache",   "bazel",  "bazelisk", "buck2",
                             "gradle", "nix",    "nix-build", "distcc", "icecc",    "srun"};

// Files that are no inputs have these in place of their content.
constexpr const char* changedOnce = "changed during a build";
constexpr const char* restless = "changes during every build";

/// Stands before the path of a file that a build made.
constexpr char madeMark = '+';

} // namespace

struct BuildInputs::Record {
  Generation generation;
  std::string whyOver; ///< A build found that its files are not those of the others.
  FileFacts facts;
  FileFacts made;     ///< Those that a build wrote and then used. The next makes one that has gone.
  FileFacts suspects; ///< They outlast the generation.
};

BuildInputs::BuildInputs(Cache& cache, const std::string& recipe, std::vector<fs::path> passedOver)
    : cache(cache), key(keyOf("conditions " + recipe)), passedOver(std::move(passedOver)) {
  for (fs::path& folder : this->passedOver)
    folder = resolved(folder);
  this->passedOver.insert(this->passedOver.end(), hostFiles.begin(), hostFiles.end());
}

// On disk it is one list of facts, whose first few have names that no path has.
BuildInputs::Record BuildInputs::read() const {
  Record record{.facts = factsIn(tryReadFile(cache.conditions(key)).value_or(""))};
  const auto take = [&](const char* name) {
    const auto found = record.facts.extract(name);
    return found ? found.mapped().content : "";
  };
  record.generation = {take("generation"), take("unwatched").empty()};
  record.whyOver = take("over");
  for (const auto& [path, fact] : std::exchange(record.facts, {}))
    if (path.starts_with(madeMark))
      record.made.emplace(path.substr(1), fact);
    else
      (fact.content == changedOnce || fact.content == restless ? record.suspects : record.facts)
          .emplace(path, fact);
  return record;
}

void BuildInputs::write(const Record& record) const {
  FileFacts all = record.facts;
  all.insert(record.suspects.begin(), record.suspects.end());
  for (const auto& [path, fact] : record.made)
    all.emplace(madeMark + path, fact);
  all["generation"] = {record.generation.name};
  all["unwatched"] = {record.generation.isWatched ? "" : "yes"};
  all["over"] = {record.whyOver};
  publishFile(cache.conditions(key), toText(all));
}

BuildInputs::Generation BuildInputs::begin(Record record, const std::string& why) const {
  std::random_device random;
  record = {.generation = {fmt::format("{:08x}{:08x}", random(), random()), true, why},
            .suspects = std::move(record.suspects)};
  write(record);
  return record.generation;
}

BuildInputs::Generation BuildInputs::current() {
  const Claim claim = cache.claims().take(key, ClaimPurpose::Write);
  const Record record = read();
  if (record.generation.name.empty() || !record.whyOver.empty())
    return begin(record, record.whyOver);
  for (const auto& [path, fact] : record.facts)
    if (!stillHolds(path, fact))
      return begin(record, printable(path) + " has changed");
  for (const auto& [path, fact] : record.made)
    if (std::error_code ignored; fs::exists(path, ignored) && !stillHolds(path, fact))
      return begin(record, printable(path) + " has changed");
  return record.generation;
}

BuildInputs::Generation BuildInputs::renew(const std::string& why) {
  const Claim claim = cache.claims().take(key, ClaimPurpose::Write);
  return begin(read(), why);
}

bool BuildInputs::isInput(const fs::path& path, Use use) const {
  const auto holds = [&](const fs::path& folder) { return isWithin(path, folder); };
  return !cache.holds(path) && (use == Use::Executed || std::ranges::none_of(passedOver, holds));
}

void BuildInputs::learn(const std::string& generation, const Trace& trace) {
  std::set<fs::path> written;
  std::set<fs::path> writtenIn;
  for (const auto& [use, path] : trace.accesses)
    if (use == Use::Written || use == Use::Created || use == Use::Appended)
      writtenIn.insert(written.insert(resolved(path)).first->parent_path());

  const Claim claim = cache.claims().take(key, ClaimPurpose::Write);
  Record record = read();
  if (record.generation.name != generation)
    return;
  record.generation.isWatched &= trace.isWhole;
  // What builds write is their own, such as a download.
  if (!written.empty())
    std::erase_if(record.facts, [&](const auto& each) {
      const fs::path path = resolved(each.first);
      return isWithinAny(path, written) || (each.first.ends_with('/') && writtenIn.contains(path));
    });
  std::erase_if(record.made, [&](const auto& each) {
    std::error_code ignored;
    return isWithinAny(each.first, written) || !fs::exists(each.first, ignored);
  });
  std::set<std::string> seen;
  for (const auto& [use, spelled] : trace.accesses) {
    const fs::path real = resolved(spelled);
    if (use == Use::Executed && std::ranges::count(clients, spelled.filename()) > 0)
      record.generation.isWatched = false;
    if (use == Use::Connected || !isInput(real, use) || !isInput(spelled.lexically_normal(), use))
      continue;
    std::error_code ignored;
    if (isWithinAny(real, written)) {
      if ((use == Use::Read || use == Use::Executed) && !record.made.contains(real) &&
          fs::is_regular_file(real, ignored))
        record.made.emplace(real, examine(real));
      continue;
    }
    // The spelling is kept, so that a link that is pointed elsewhere shows.
    std::string path = cache.holds(spelled) || !spelled.has_filename() ? real : spelled;
    if (use == Use::Read && fs::is_directory(real, ignored) && !writtenIn.contains(real) &&
        !isWithin(cache.folder(), real) && !isWithin(fs::temp_directory_path(), real))
      path += '/';
    const auto suspect = record.suspects.find(path);
    if (suspect != record.suspects.end() && suspect->second.content == restless)
      continue;
    if (use != Use::Probed && fs::is_regular_file(real, ignored) &&
        changedAt(path) > trace.started) {
      // What it read is lost. A file that does this twice is a log or the like.
      if (suspect != record.suspects.end() && use != Use::Executed && !seen.contains(path))
        suspect->second = {restless};
      else
        record.whyOver = printable(path) + " changed during a build";
      record.suspects.try_emplace(path, FileFact{changedOnce});
      record.facts.erase(path);
      seen.insert(path);
      continue;
    }
    if (seen.contains(path) || (use == Use::Probed && suspect != record.suspects.end()))
      continue;
    record.suspects.erase(path);
    if (const auto known = record.facts.find(path); known == record.facts.end())
      record.facts.emplace(path, examine(path));
    else if (!stillHolds(path, known->second))
      record.whyOver = printable(path) + " has changed, or differs between nodes";
  }
  write(record);
}

} // namespace irfarm::build
