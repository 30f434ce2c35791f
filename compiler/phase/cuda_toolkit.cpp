#include "compiler/phase/cuda_toolkit.h"

#include <cstdlib>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <vector>

namespace irfarm::compiler {
namespace {

std::string find(const std::string& inToolkit, const std::string& fromBuild) {
  std::vector<std::string> candidates;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char* root = std::getenv(variable); root && *root != '\0')
      candidates.push_back(root + inToolkit);
  candidates.push_back(fromBuild);
  if (auto ptxas = llvm::sys::findProgramByName("ptxas"))
    candidates.push_back(llvm::sys::path::parent_path(*ptxas).str() + "/.." + inToolkit);
  for (const char* root : {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"})
    candidates.push_back(root + inToolkit);
  for (const std::string& path : candidates)
    if (llvm::sys::fs::is_regular_file(path))
      return path;
  return "";
}

} // namespace

std::string findLibdevice() { return find("/nvvm/libdevice/libdevice.10.bc", IRFARM_LIBDEVICE); }
std::string findPtxas() { return find("/bin/ptxas", IRFARM_PTXAS); }

} // namespace irfarm::compiler
