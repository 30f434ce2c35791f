#include "compiler/pipeline/output.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

namespace irfarm::compiler {

namespace fs = llvm::sys::fs;

std::error_code replaceFile(llvm::StringRef path, llvm::StringRef contents) {
  // Renaming over a link, a pipe or a device would replace it.
  bool isSpecial = false;
  if (!fs::is_symlink_file(path) && (fs::is_other(path, isSpecial) || !isSpecial))
    return llvm::errorToErrorCode(llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
      stream << contents;
      return llvm::Error::success();
    }));
  std::error_code code;
  llvm::raw_fd_ostream stream(path, code);
  if (!code) {
    (stream << contents).flush();
    code = stream.error();
    stream.clear_error();
  }
  return code;
}

bool wouldOverwrite(llvm::StringRef output, llvm::StringRef input) {
  return fs::is_regular_file(output) && fs::equivalent(output, input);
}

} // namespace irfarm::compiler
