#include "harness/base/support/bounded_file.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/text.h"

#include <array>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace irfarm {

std::string readBounded(int fd, const std::string& name, std::size_t maxBytes,
                        std::string_view kind) {
  const auto checkSize = [&](auto size) {
    if (std::cmp_greater(size, maxBytes))
      throw InputError(fmt::format("{} is larger than {} MiB, the limit for {}", printable(name),
                                   maxBytes >> 20, kind));
  };
  std::string bytes;
  if (struct stat status{}; ::fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    checkSize(status.st_size);
    bytes.reserve(status.st_size);
  }
  std::array<char, 1 << 16> block;
  for (ssize_t count = ::read(fd, block.data(), block.size()); count != 0;
       count = ::read(fd, block.data(), block.size())) {
    if (const int cause = errno; count < 0 && cause != EINTR)
      throw InputError(fmt::format("cannot read {}: {}", printable(name),
                                   std::generic_category().message(cause)));
    if (count > 0) {
      checkSize(bytes.size() + count);
      bytes.append(block.data(), count);
    }
  }
  return bytes;
}

std::string readBounded(const fs::path& path, std::size_t maxBytes, std::string_view kind) {
  try {
    return readBounded(openFile(path, O_RDONLY).get(), path, maxBytes, kind);
  } catch (const std::system_error& error) {
    throw InputError(printable(error.what()));
  }
}

std::string readBoundedText(const fs::path& path, std::size_t maxBytes, std::string_view kind) {
  const std::string bytes = readBounded(path, maxBytes, kind);
  try {
    return decodeText(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable(path.string()), error.what()));
  }
}

} // namespace irfarm
