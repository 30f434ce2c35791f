#pragma once

#include "harness/base/support/files.h"

namespace irfarm {

/// A file that a user asked for. Until `finish`, an older file of that name stays as it was. A
/// device or a pipe is written directly, and a link is followed. Throws std::system_error.
class OutputFile {
public:
  explicit OutputFile(const fs::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  int descriptor() const { return file.get(); }
  void write(std::string_view bytes) const { writeAll(file.get(), bytes, name); }
  void finish();

private:
  fs::path name;
  fs::path target;
  fs::path draft; ///< Empty when it writes directly, and once it is finished.
  Descriptor file;
};

} // namespace irfarm
