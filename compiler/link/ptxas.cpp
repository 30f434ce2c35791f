#include "compiler/link/ptxas.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace irfarm::compiler {
namespace {

using namespace llvm;

/// The numbers that stand right before `unit`.
SmallVector<std::int64_t> numbersBefore(StringRef text, StringRef unit) {
  SmallVector<std::int64_t> numbers;
  for (std::size_t at = text.find(unit); at != StringRef::npos; at = text.find(unit, at + 1))
    if (std::int64_t number = 0; to_integer(text.take_front(at).rsplit(' ').second, number, 10))
      numbers.push_back(number);
  return numbers;
}

} // namespace

Expected<PtxasReport> runPtxas(const std::string& program, const std::string& architecture,
                               std::span<const std::string> units) {
  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("irfarm-ptxas", folder))
    return createStringError("cannot create a temporary folder (see TMPDIR): " + code.message());
  scope_exit cleanUp([&] { consumeError(errorCodeToError(sys::fs::remove_directories(folder))); });
  std::string input = (folder + "/kernels.ptx").str();
  std::string output = (folder + "/kernels.cubin").str();

  PtxasReport report;
  for (auto [number, unit] : enumerate(units)) {
    if (std::error_code code = sys::writeFileWithEncoding(input, unit))
      return createFileError(input, code);
    std::string log = (folder + "/log" + Twine(number)).str();
    std::string problem;
    int status = sys::ExecuteAndWait(
        program, {program, "--verbose", "--gpu-name", architecture, input, "-o", output},
        std::nullopt, {StringRef(), log, log}, 0, 0, &problem);
    if (status < 0)
      return createStringError("cannot run " + Twine(program) + ": " + problem);
    auto file = MemoryBuffer::getFile(log);
    StringRef text = file ? (*file)->getBuffer() : "";
    if (status != 0)
      return createStringError(Twine(program) + " refuses the kernels for " + architecture + ":\n" +
                               text.trim());
    SmallVector<std::int64_t> registers = numbersBefore(text, " registers");
    if (registers.empty())
      return createStringError(program + " reports no registers; is it ptxas?");
    report.registers = std::max(report.registers, *max_element(registers));
    for (std::int64_t bytes : numbersBefore(text, " bytes spill "))
      report.spillBytes += bytes;
  }
  return report;
}

} // namespace irfarm::compiler
