#include "harness/lab/measure/fresh_copies.h"

#include "harness/base/support/error.h"
#include "harness/lab/measure/page_cache.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

namespace irfarm::measure {
namespace {

/// From here up, the verdict's margin of half the threshold covers the bias.
constexpr double tolerantThreshold = 0.02;

/// Copying takes about a second for each GB, so this is a tenth of the sampling.
constexpr double bytesPerSampledSecond = 100e6;
constexpr double bytesPerPair = 4e6;

constexpr std::size_t mostLinks = 20'000;

/// Returns the place of `program` under `root`, with a link to everything else along its path.
fs::path mirror(const fs::path& program, fs::path root) {
  fs::path real = "/";
  std::size_t links = 0;
  for (const fs::path& name : program.relative_path()) {
    fs::create_directory(root);
    for (const auto& entry :
         fs::directory_iterator(real, fs::directory_options::skip_permission_denied)) {
      if (++links > mostLinks)
        throw std::system_error(EMLINK, std::generic_category(), real);
      if (entry.path().filename() != name)
        fs::create_symlink(entry.path(), root / entry.path().filename());
    }
    real /= name;
    root /= name;
  }
  return root;
}

void copyAnew(const fs::path& original, const fs::path& copy, const fs::path& spare) {
  // Not copy_file, which may share extents and leave the pages to be read during a sample.
  const Descriptor from = openFile(original, O_RDONLY);
  const Descriptor to = openFile(spare, O_WRONLY | O_CREAT | O_EXCL);
  for (ssize_t count = 0; (count = ::sendfile(to.get(), from.get(), nullptr, 1 << 30)) != 0;)
    if (count < 0 && errno != EINTR)
      throwErrno("cannot copy " + original.string());
  fs::permissions(spare, fs::perms::owner_all);
  // Only now is the old copy freed, or this one would get the same pages. Renaming over it would
  // make ext4 write the new one to disk.
  fs::remove(copy);
  fs::rename(spare, copy);
}

} // namespace

bool FreshCopies::areWanted(double threshold, const std::array<fs::path, 2>& programs) {
  return threshold < tolerantThreshold && std::ranges::all_of(programs, isMachineCode) &&
         !fs::equivalent(programs[0], programs[1]);
}

FreshCopies::FreshCopies(const std::array<fs::path, 2>& programs, const fs::path& scratch)
    : folder(scratch) {
  for (std::size_t side = 0; side < programs.size(); ++side) {
    originals[side] = fs::canonical(programs[side]);
    copies[side] = mirror(originals[side], folder.path() / std::to_string(side));
    bytes += static_cast<double>(fs::file_size(originals[side]));
  }
}

void FreshCopies::renew(double cpuSeconds) {
  affordableBytes += bytesPerPair + bytesPerSampledSecond * cpuSeconds;
  if (renewals > 0 && affordableBytes < bytes)
    return;
  affordableBytes = 0;
  // The one that is copied last is the warmer, and a pair's order alternates with every round.
  const std::size_t first = renewals++ / 2 % 2;
  for (const std::size_t side : {first, 1 - first})
    copyAnew(originals[side], copies[side], folder.path() / "new");
}

} // namespace irfarm::measure
