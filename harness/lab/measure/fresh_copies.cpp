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

/// Not copy_file_range, which may share extents and leave the pages to be read during a sample.
void copyPiece(const Descriptor& from, const Descriptor& to, std::uintmax_t offset) {
  auto at = static_cast<off_t>(offset);
  const auto end = static_cast<off_t>(offset + Piece::bytes);
  ::lseek(to.get(), at, SEEK_SET);
  for (ssize_t count = 1; count != 0 && at < end;) {
    count = ::sendfile(to.get(), from.get(), &at, static_cast<std::size_t>(end - at));
    if (count < 0 && errno != EINTR)
      throwErrno("cannot copy a program");
  }
}

} // namespace

std::vector<Piece> shuffledPieces(const std::array<std::uintmax_t, 2>& sizes, Random random) {
  std::vector<Piece> pieces;
  for (std::size_t side = 0; side < sizes.size(); ++side)
    for (std::uintmax_t offset = 0; offset < sizes[side]; offset += Piece::bytes) {
      pieces.push_back({.side = side, .offset = offset});
      std::swap(pieces.back(), pieces[random.below(pieces.size())]);
    }
  return pieces;
}

bool FreshCopies::areWanted(double threshold, const std::array<fs::path, 2>& programs) {
  return threshold < tolerantThreshold && std::ranges::all_of(programs, isMachineCode) &&
         !fs::equivalent(programs[0], programs[1]);
}

FreshCopies::FreshCopies(const std::array<fs::path, 2>& programs, const fs::path& scratch)
    : folder(scratch) {
  for (std::size_t side = 0; side < programs.size(); ++side) {
    originals[side] = fs::canonical(programs[side]);
    copies[side] = mirror(originals[side], folder.path() / std::to_string(side));
    sizes[side] = fs::file_size(originals[side]);
  }
}

void FreshCopies::renew(double cpuSeconds, Random random) {
  owedBytes -= bytesPerPair + bytesPerSampledSecond * cpuSeconds;
  if (owedBytes > 0)
    return;
  owedBytes = static_cast<double>(sizes[0] + sizes[1]);
  std::array<Descriptor, 2> from;
  std::array<Descriptor, 2> to;
  for (std::size_t side = 0; side < copies.size(); ++side) {
    fs::remove(copies[side]);
    from[side] = openFile(originals[side], O_RDONLY);
    to[side] = openFile(copies[side], O_WRONLY | O_CREAT | O_EXCL);
    fs::permissions(copies[side], fs::perms::owner_all);
  }
  for (const auto& [side, offset] : shuffledPieces(sizes, random))
    copyPiece(from[side], to[side], offset);
}

} // namespace irfarm::measure
