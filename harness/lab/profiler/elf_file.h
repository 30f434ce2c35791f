#pragma once

#include "harness/base/support/files.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <memory>
#include <unordered_map>

namespace irfarm::profiler {

/// How to step from a frame to its caller's, on x86-64.
struct UnwindRule {
  bool isOutermost = false;
  bool usesFramePointer =
      false;               ///< The frame's address comes from that, and not the stack pointer.
  bool isIndirect = false; ///< It is stored there, as after aligning the stack.
  std::int64_t offset = 8;
  // From the frame's address.
  std::int64_t returnOffset = -8;
  std::optional<std::int64_t> framePointerOffset;
};

/// A program or a library. Addresses are the file's own. One that cannot be read knows nothing.
class ElfFile {
public:
  explicit ElfFile(const fs::path& path);

  Elf* elf() const { return handle.get(); }
  std::uint64_t addressOf(std::uint64_t fileOffset) const;
  bool isCode(std::uint64_t address) const;

  /// From `address` to the end of its segment.
  std::string_view bytesAt(std::uint64_t address) const;

  /// Nothing where the file has no call frame information.
  const std::optional<UnwindRule>& ruleAt(std::uint64_t address);

  /// The true start of the function, which the table for exceptions has even in a stripped file.
  std::optional<std::uint64_t> functionStart(std::uint64_t address) const;

private:
  const GElf_Phdr* segmentOf(std::uint64_t address) const;

  Descriptor file;
  std::unique_ptr<Elf, int (*)(Elf*)> handle{nullptr, elf_end};
  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> frames{nullptr, dwarf_cfi_end};
  std::vector<GElf_Phdr> segments;
  std::uint64_t frameTable = 0;
  /// libdw interprets a function's rules anew for every question, so the answers are kept.
  std::unordered_map<std::uint64_t, std::optional<UnwindRule>> rules;
};

/// The bytes at the start of `bytes` as a T, or zero if there are too few.
template <class T>
T load(std::string_view bytes, std::size_t at = 0) {
  T value{};
  if (at <= bytes.size() && bytes.size() - at >= sizeof value)
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value, at);
  return value;
}

} // namespace irfarm::profiler
