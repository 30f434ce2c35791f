#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace irfarm {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int fd = -1) : fd(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd(std::exchange(other.fd, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd, other.fd);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd; }
  explicit operator bool() const { return fd >= 0; }

private:
  int fd;
};

/// A new private folder under `parent`, removed with its content on destruction.
class TempFolder {
public:
  explicit TempFolder(const fs::path& parent = fs::temp_directory_path());
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const fs::path& path() const { return folder; }

private:
  fs::path folder;
};

// These throw std::system_error, whose message names the file and the cause.
Descriptor openFile(const fs::path& path, int flags);
std::string readFile(const fs::path& path);
void writeFile(const fs::path& path, std::string_view bytes);
void writeAll(int fd, std::string_view bytes, const std::string& name);
/// Also what is in folders that were made read-only, as some build tools do.
void removeTree(const fs::path& path);

/// The content, or nothing where the file cannot be read. For /proc and /sys.
std::optional<std::string> tryReadFile(const fs::path& path);

/// Writes, syncs and renames: `path` is whole or as it was, whatever happens meanwhile.
void publishFile(const fs::path& path, std::string_view bytes);

/// The file that `name` starts: searched in `searchPath`, or relative to `folder` if it has a
/// slash.
std::optional<fs::path> findProgram(const std::string& name, std::string_view searchPath,
                                    const fs::path& folder);
/// As above, with this process's PATH and working folder.
std::optional<fs::path> findProgram(const std::string& name);

/// Whether `path` is `folder` or below it, as they are spelled.
bool isWithin(const fs::path& path, const fs::path& folder);

/// This process's PATH, or the system's default.
std::string searchPath();

/// The running program.
fs::path ownExecutable();

} // namespace irfarm
