#include "harness/lab/measure/program_watch.h"

#include "harness/base/support/hash.h"

#include <sys/stat.h>

namespace irfarm::measure {

using model::Binary;
using model::Role;

ProgramWatch::Stamp ProgramWatch::stampOf(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0)
    return {};
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec, static_cast<std::int64_t>(status.st_ino),
          status.st_size};
}

void ProgramWatch::expect(const Binary& binary, double runStarted) {
  const auto [place, isNew] = programs.try_emplace(binary.path);
  if (!isNew)
    return;
  const Stamp stamp = stampOf(binary.path);
  const double written = static_cast<double>(stamp[0]) + 1e-9 * static_cast<double>(stamp[1]);
  // A file written since the run began gets an impossible stamp, so the next check hashes it.
  place->second =
      written >= runStarted ? Known{{-1}, binary.hash} : Known{stamp, tryHashFile(binary.path)};
}

std::vector<Binary> ProgramWatch::learn(std::vector<Binary> binaries) {
  std::vector<Binary> fresh;
  for (Binary& binary : binaries) {
    if (!reported.emplace(binary.subject, binary.path).second)
      continue;
    if (binary.role == Role::Read && !dataHashes.contains(binary.path))
      dataHashes[binary.path] = tryHashFile(binary.path);
    if (binary.role != Role::Read && !programs.contains(binary.path))
      programs[binary.path] = {stampOf(binary.path), tryHashFile(binary.path)};
    if (const auto hash =
            binary.role == Role::Read ? dataHashes[binary.path] : programs[binary.path].hash) {
      binary.hash = *hash;
      fresh.push_back(std::move(binary));
    }
  }
  return fresh;
}

fs::path ProgramWatch::findChanged() {
  for (auto& [path, known] : programs)
    if (const Stamp stamp = stampOf(path); stamp != known.stamp) {
      if (tryHashFile(path) != known.hash)
        return path;
      known.stamp = stamp;
    }
  return {};
}

} // namespace irfarm::measure
