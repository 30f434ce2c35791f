#include "harness/store/journal.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/model/json.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <random>
#include <thread>
#include <unistd.h>

namespace irfarm::store {

using namespace model;

namespace {

/// What was written survives `kill -9` at once, and a power cut after about this long.
constexpr std::chrono::seconds syncInterval(5);

constexpr std::size_t checksumWidth = 17;

std::string checksumOf(std::string_view json) { return fmt::format("{:016x} ", hashBytes(json)); }

std::optional<Json> parseLine(std::string_view line) {
  const std::string_view json = line.substr(std::min(checksumWidth, line.size()));
  if (!line.starts_with(checksumOf(json)))
    return std::nullopt;
  return Json::parse(json);
}

/// Empty if another job has it.
Claim claimOn(const fs::path& journal) {
  Claims claims(fs::absolute(journal).parent_path());
  Claim claim = claims.tryTake(fmt::format("{:016x}", hashBytes(journal.filename().string())),
                               ClaimPurpose::Write);
  claims.sweep();
  return claim;
}

} // namespace

Journal Journal::create(const fs::path& path, const Run& run) {
  // Under its own name only once it is claimed and holds the plan, so no other job sees less.
  const fs::path draft = path.string() + ".tmp";
  Journal journal(path, openFile(draft, O_WRONLY | O_CREAT | O_EXCL | O_APPEND), claimOn(path));
  try {

    journal.appendLine(toText({{"format_version", formatVersion},
                               {"header", encode(run.header)},
                               {"plan", encode(run)}}));
    fs::rename(draft, path);
  } catch (const std::system_error&) {
    ::unlink(draft.c_str());
    throw;
  }
  return journal;
}

std::optional<Journal> Journal::reopen(const fs::path& path) {
  Descriptor file = openFile(path, O_WRONLY | O_APPEND);
  // A job that has just been killed takes a moment to let go.
  Claim claim;
  for (int attempts = 1; !(claim = claimOn(path)); ++attempts) {
    if (attempts == 20)
      return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(50 + std::random_device()() % 100));
  }
  // Or it finished meanwhile, and removed the file.
  if (!fs::exists(path))
    return std::nullopt;
  const std::size_t whole = readFile(path).rfind('\n') + 1;
  if (::ftruncate(file.get(), static_cast<off_t>(whole)) != 0)
    throwErrno("cannot write " + path.string());
  return Journal(path, std::move(file), std::move(claim));
}

void Journal::append(const Machine& machine) { appendLine(toText({{"machine", encode(machine)}})); }

void Journal::append(const std::vector<Binary>& binaries) {
  appendLine(toText({{"binaries", encode(binaries)}}));
}

void Journal::append(std::span<const Sample> samples) {
  Json list = Json::array();
  for (const Sample& sample : samples)
    list.push_back(encode(sample));
  appendLine(toText({{"samples", std::move(list)}}));
}

void Journal::appendLine(const std::string& json) {
  writeAll(file.get(), checksumOf(json) + json + '\n', path);
  // In the background, so that ranks are not kept waiting for a slow disk.
  const auto now = std::chrono::steady_clock::now();
  if (syncing.valid() && syncing.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    syncing.get();
  if (syncing.valid() || now - lastSync < syncInterval)
    return;
  lastSync = now;
  // A network file system may report a full disk only here.
  syncing = std::async(std::launch::async, [fd = file.get(), name = path.string()] {
    if (::fdatasync(fd) != 0 && errno != EINVAL)
      throwErrno("cannot write " + name);
  });
}

JournalContent readJournal(const fs::path& path, Extent extent) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream)
    throwErrno("cannot open it");
  std::string line;
  // A last line without its newline was being written when the job ended.
  const auto nextLine = [&] { return std::getline(stream, line) && !stream.eof(); };
  const std::optional<Json> first = nextLine() ? parseLine(line) : std::nullopt;
  if (!first)
    throw std::runtime_error("its first line fails its checksum");
  requireKnownFormat(decode<std::uint64_t>(first->at("format_version")));
  JournalContent content{decode<Run>(first->at("plan"))};
  Run& run = content.run;
  run.header = decode<Header>(first->at("header"));

  while (extent == Extent::Whole && nextLine()) {
    const std::optional<Json> json = parseLine(line);
    if (!json)
      ++content.damagedLines;
    else if (json->contains("machine"))
      run.machines.push_back(decode<Machine>(json->at("machine")));
    else if (json->contains("binaries"))
      std::ranges::move(decode<std::vector<Binary>>(json->at("binaries")),
                        std::back_inserter(run.binaries));
    else
      for (Sample& sample : decode<std::vector<Sample>>(json->at("samples"))) {
        // A machine's line comes just before its first sample. If that was lost, later machines
        // must still keep their numbers.
        if (content.damagedLines > 0 && sample.machine == run.machines.size())
          run.machines.push_back({.key = sample.machineKey});
        run.samples.push_back(std::move(sample));
      }
  }
  checkIndices(run);
  return content;
}

} // namespace irfarm::store
