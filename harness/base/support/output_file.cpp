#include "harness/base/support/output_file.h"

#include "harness/base/support/error.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <random>
#include <unistd.h>

namespace irfarm {

OutputFile::OutputFile(const fs::path& path) : name(path), target(path) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  // /dev/stdout may lead to a plain file, which the shell has opened already.
  const bool isStream = isWithin(path, "/dev/fd") || isWithin(path, "/proc") ||
                        path == "/dev/stdout" || path == "/dev/stderr";
  if (isStream || (fs::exists(old) ? !fs::is_regular_file(old) : fs::is_symlink(path, ignored))) {
    file = openFile(path, O_WRONLY | O_CREAT | O_APPEND);
    return;
  }
  if (fs::exists(old)) {
    target = fs::canonical(path);
    openFile(target, O_WRONLY);
  }
  const fs::path beside =
      fs::path(target).replace_filename(fmt::format(".irfarm-{:08x}", std::random_device()()));
  file = Descriptor(::open(beside.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file)
    throwErrno("cannot write " + name.string());
  draft = beside;
  if (fs::exists(old))
    fs::permissions(draft, old.permissions(), ignored);
}

OutputFile::~OutputFile() {
  if (!draft.empty())
    ::unlink(draft.c_str());
}

void OutputFile::finish() {
  if (!draft.empty() && (::fsync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0))
    throwErrno("cannot write " + name.string());
  draft.clear();
}

} // namespace irfarm
