#include "harness/base/support/hash.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"

#include <fcntl.h>
#include <memory>
#include <unistd.h>
#include <vector>
#include <xxhash.h>

namespace irfarm {

std::uint64_t hashBytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::uint64_t hashFile(const fs::path& path) {
  const Descriptor file = openFile(path, O_RDONLY);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  std::vector<char> block(1 << 18);
  while (const ssize_t count = ::read(file.get(), block.data(), block.size())) {
    if (count > 0)
      XXH3_64bits_update(state.get(), block.data(), count);
    else if (errno != EINTR)
      throwErrno("cannot read " + path.string());
  }
  return XXH3_64bits_digest(state.get());
}

std::optional<std::uint64_t> tryHashFile(const fs::path& path) {
  try {
    return hashFile(path);
  } catch (const std::system_error& error) {
    if (isShortage(error.code()))
      throw;
    return std::nullopt;
  }
}

} // namespace irfarm
