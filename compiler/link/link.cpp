#include "compiler/link/link.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

LLD_HAS_DRIVER(elf)

namespace irfarm::compiler {

using namespace llvm;

Expected<std::vector<std::uint8_t>> linkSharedObject(std::span<const std::string> objects) {
  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("irfarm-link", folder))
    return createStringError("cannot create a temporary folder (see TMPDIR): " + code.message());
  scope_exit cleanUp([&] { consumeError(errorCodeToError(sys::fs::remove_directories(folder))); });
  std::string input = (folder + "/kernels.a").str();
  std::string output = (folder + "/kernels.so").str();

  std::vector<NewArchiveMember> members;
  for (const std::string& object : objects)
    members.emplace_back(MemoryBufferRef(object, "kernels.o"));
  if (Error error = writeArchive(input, members, SymtabWritingMode::NoSymtab,
                                 object::Archive::K_GNU, /*Deterministic=*/true, /*Thin=*/false))
    return createFileError(input, std::move(error));

  std::string messages;
  raw_string_ostream stream(messages);
  lld::Result result =
      lld::lldMain({"ld.lld", "-shared", "-Bsymbolic", "--strip-all", "--threads=1",
                    "--whole-archive", input.c_str(), "-o", output.c_str()},
                   stream, stream, {{lld::Gnu, &lld::elf::link}});
  auto image = MemoryBuffer::getFile(output);
  if (result.retCode != 0 || !image)
    return createStringError("cannot link the kernels: " + messages);
  return std::vector<std::uint8_t>((*image)->getBufferStart(), (*image)->getBufferEnd());
}

} // namespace irfarm::compiler
