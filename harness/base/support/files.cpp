#include "harness/base/support/files.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace irfarm {

Descriptor::~Descriptor() {
  if (fd >= 0)
    ::close(fd);
}

TempFolder::TempFolder(const fs::path& parent) {
  std::string pattern = fs::absolute(parent / "irfarm-XXXXXX");
  if (!::mkdtemp(pattern.data()))
    throwErrno("cannot make a folder in " + parent.string());
  folder = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

Descriptor openFile(const fs::path& path, int flags) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file)
    throwErrno("cannot open " + path.string());
  return file;
}

namespace {

bool readToEnd(int fd, std::string& bytes) {
  if (struct stat status{}; ::fstat(fd, &status) == 0)
    bytes.reserve(status.st_size);
  std::array<char, 65536> block;
  while (true) {
    const ssize_t count = ::read(fd, block.data(), block.size());
    if (count > 0)
      bytes.append(block.data(), count);
    else if (count == 0 || errno != EINTR)
      return count == 0;
  }
}

bool isProgram(const fs::path& path) {
  std::error_code ignored;
  return ::access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored);
}

} // namespace

std::string readFile(const fs::path& path) {
  std::string bytes;
  const Descriptor file = openFile(path, O_RDONLY);
  if (!readToEnd(file.get(), bytes))
    throwErrno("cannot read " + path.string());
  return bytes;
}

void removeTree(const fs::path& path) {
  std::error_code failed;
  fs::remove_all(path, failed);
  if (!failed)
    return;
  const auto unlock = [&](const fs::directory_entry& entry) {
    if (!entry.is_symlink() && entry.is_directory())
      fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add, failed);
  };
  unlock(fs::directory_entry(path));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path))
    unlock(entry);
  fs::remove_all(path);
}

std::optional<std::string> tryReadFile(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  if (!file || !readToEnd(file.get(), bytes))
    return std::nullopt;
  return bytes;
}

void writeAll(int fd, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(count);
    else if (errno != EINTR)
      throwErrno("cannot write " + name);
  }
}

void writeFile(const fs::path& path, std::string_view bytes) {
  writeAll(openFile(path, O_WRONLY | O_CREAT | O_TRUNC).get(), bytes, path);
}

void publishFile(const fs::path& path, std::string_view bytes) {
  const fs::path draft = path.string() + ".tmp";
  try {
    const Descriptor file = openFile(draft, O_WRONLY | O_CREAT | O_TRUNC);
    writeAll(file.get(), bytes, path);
    if (::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0)
      throwErrno("cannot write " + path.string());
  } catch (const std::system_error&) {
    ::unlink(draft.c_str());
    throw;
  }
  // Some network file systems refuse to sync a folder, and have made the rename durable anyway.
  ::fsync(openFile(fs::absolute(path).parent_path(), O_RDONLY).get());
}

std::optional<fs::path> findProgram(const std::string& name, std::string_view searchPath,
                                    const fs::path& folder) {
  if (name.find('/') != std::string::npos)
    return isProgram(folder / name) ? std::optional(folder / name) : std::nullopt;
  for (const std::string_view entry : split(searchPath, ':'))
    if (fs::path candidate = folder / entry / name; isProgram(candidate))
      return candidate;
  return std::nullopt;
}

std::optional<fs::path> findProgram(const std::string& name) {
  return findProgram(name, searchPath(), fs::current_path());
}

bool isWithin(const fs::path& path, const fs::path& folder) {
  const std::string& text = path.native();
  const std::size_t length = folder.native().size();
  return length > 0 && text.starts_with(folder.native()) &&
         (text.size() == length || text[length] == '/' || text[length - 1] == '/');
}

std::string searchPath() {
  const char* path = std::getenv("PATH");
  return path ? path : "/usr/local/bin:/usr/bin:/bin";
}

fs::path ownExecutable() { return fs::read_symlink("/proc/self/exe"); }

} // namespace irfarm
