#include "harness/inquire/nightly/night_folder.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/lab/git/repository.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <random>
#include <set>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>

namespace irfarm::nightly {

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
  if (const std::set globs(selection.only.begin(), selection.only.end()); !globs.empty())
    suffix += "@only-" + fileNameOf(fmt::format("{}", fmt::join(globs, ",")), 24);
  return suffix;
}

} // namespace

NightFolder::NightFolder(const fs::path& store, const std::string& suite, const std::string& branch,
                         const plan::Selection& selection)
    : root(store / "nights" /
           (fileNameOf(suite) + "@" + fileNameOf(branch) + suffixOf(selection))) {}

NightFolder::Turn NightFolder::takeTurn() {
  constexpr std::chrono::hours longest(20);
  fs::create_directories(root);
  lock = openFile(root / "lock", O_WRONLY | O_CREAT);
  Claims claims(root);
  // Some cluster file systems have no locks at all. Two that claim at one moment may both lose.
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
    for (int attempts = 0; attempts < 5 && !(claim = claims.tryTake("night", ClaimPurpose::Write));
         ++attempts)
      std::this_thread::sleep_for(std::chrono::milliseconds(std::random_device()() % 100));
  if (claim) {
    claims.sweep();
    fs::remove(root / "waiting");
    ::futimens(lock.get(), nullptr);
    return Turn::Ours;
  }
  const bool isOverdue =
      fs::exists(root / "waiting") ||
      fs::file_time_type::clock::now() - fs::last_write_time(root / "lock") > longest;
  writeFile(root / "waiting", "");
  return isOverdue ? Turn::Overdue : Turn::Theirs;
}

State NightFolder::read() const {
  const fs::path path = root / "state.json";
  try {
    return fs::exists(path) ? stateIn(readFile(path)) : State();
  } catch (const std::exception& error) {
    throw InputError(fmt::format("cannot read {}: {}. Without that file, the next night records "
                                 "a new baseline",
                                 path.string(), error.what()));
  }
}

std::vector<State> NightFolder::readOthers() const {
  std::vector<State> states;
  std::error_code ignored;
  for (const fs::path& folder :
       std::set<fs::path>(fs::directory_iterator(root.parent_path(), ignored), {}))
    if (const auto text = folder == root ? std::nullopt : tryReadFile(folder / "state.json"))
      try {
        states.push_back(stateIn(*text));
      } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): its own nights say so.
      }
  return states;
}

void NightFolder::write(const State& state) const {
  publishFile(root / "state.json", toText(state));
}

fs::path NightFolder::publish(const std::string& head,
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

fs::path NightFolder::latest() const {
  std::error_code error;
  const fs::path name = fs::read_symlink(root / "latest", error);
  return error ? fs::path() : root / name;
}

} // namespace irfarm::nightly
