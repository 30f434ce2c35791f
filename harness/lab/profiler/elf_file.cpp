#include "harness/lab/profiler/elf_file.h"

#include <dwarf.h>
#include <fcntl.h>
#include <ranges>

namespace irfarm::profiler {
namespace {

// DWARF's numbers.
constexpr int framePointer = 6;
constexpr int stackPointer = 7;
constexpr int returnAddress = 16;

using Frame = std::unique_ptr<Dwarf_Frame, void (*)(void*)>;

/// Where the caller's value of a register is kept, from the frame's address.
std::optional<std::int64_t> savedAt(Dwarf_Frame* frame, int number) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* ops = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(frame, number, room.data(), &ops, &count) != 0 || count != 2 ||
      ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
    return std::nullopt;
  return static_cast<std::int64_t>(ops[1].number);
}

UnwindRule ruleOf(Dwarf_Frame* frame) {
  const std::optional<std::int64_t> saved = savedAt(frame, returnAddress);
  UnwindRule rule{.isOutermost = !saved,
                  .returnOffset = saved.value_or(0),
                  .framePointerOffset = savedAt(frame, framePointer)};
  Dwarf_Op* ops = nullptr;
  std::size_t count = 0;
  dwarf_frame_cfa(frame, &ops, &count);
  if (count == 1 && ops[0].atom == DW_OP_bregx) {
    rule.usesFramePointer = ops[0].number == framePointer;
    rule.isOutermost |= !rule.usesFramePointer && ops[0].number != stackPointer;
    rule.offset = static_cast<std::int64_t>(ops[0].number2);
  } else if (count == 2 && ops[0].atom == DW_OP_breg6 && ops[1].atom == DW_OP_deref) {
    rule.usesFramePointer = rule.isIndirect = true;
    rule.offset = static_cast<std::int64_t>(ops[0].number);
  }
  // Any other is a stub of the linker's, which has pushed nothing.
  return rule;
}

} // namespace

ElfFile::ElfFile(const fs::path& path)
    : file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  elf_version(EV_CURRENT);
  handle.reset(file ? elf_begin(file.get(), ELF_C_READ_MMAP, nullptr) : nullptr);
  std::size_t count = 0;
  if (!handle || elf_getphdrnum(elf(), &count) != 0)
    return;
  for (std::size_t index = 0; index < count; ++index) {
    GElf_Phdr segment{};
    gelf_getphdr(elf(), static_cast<int>(index), &segment);
    if (segment.p_type == PT_LOAD)
      segments.push_back(segment);
    else if (segment.p_type == PT_GNU_EH_FRAME)
      frameTable = segment.p_vaddr;
  }
  frames.reset(dwarf_getcfi_elf(elf()));
}

std::uint64_t ElfFile::addressOf(std::uint64_t fileOffset) const {
  for (const GElf_Phdr& segment : segments)
    if (fileOffset - segment.p_offset < segment.p_filesz)
      return fileOffset - segment.p_offset + segment.p_vaddr;
  return 0;
}

const GElf_Phdr* ElfFile::segmentOf(std::uint64_t address) const {
  const auto found = std::ranges::find_if(
      segments, [&](const GElf_Phdr& each) { return address - each.p_vaddr < each.p_filesz; });
  return found == segments.end() ? nullptr : &*found;
}

bool ElfFile::isCode(std::uint64_t address) const {
  const GElf_Phdr* segment = segmentOf(address);
  return segment != nullptr && (segment->p_flags & PF_X) != 0;
}

std::string_view ElfFile::bytesAt(std::uint64_t address) const {
  const GElf_Phdr* segment = segmentOf(address);
  std::size_t size = 0;
  const char* bytes = segment ? elf_rawfile(elf(), &size) : nullptr;
  if (!bytes || segment->p_offset > size || segment->p_filesz > size - segment->p_offset)
    return {};
  return std::string_view(bytes + segment->p_offset, segment->p_filesz)
      .substr(address - segment->p_vaddr);
}

const std::optional<UnwindRule>& ElfFile::ruleAt(std::uint64_t address) {
  const auto [place, isNew] = rules.try_emplace(address);
  if (Dwarf_Frame* frame = nullptr;
      isNew && frames && dwarf_cfi_addrframe(frames.get(), address, &frame) == 0)
    place->second = ruleOf(Frame(frame, std::free).get());
  return place->second;
}

std::optional<std::uint64_t> ElfFile::functionStart(std::uint64_t address) const {
  constexpr std::size_t headerBytes = 12;
  constexpr std::size_t entryBytes = 8;
  const std::string_view table = bytesAt(frameTable);
  // Every linker writes this encoding.
  if (frameTable == 0 || table.size() < headerBytes || table[2] != DW_EH_PE_udata4 ||
      table[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
    return std::nullopt;
  const auto startOf = [&](std::uint32_t entry) {
    return frameTable + load<std::int32_t>(table, headerBytes + (entry * entryBytes));
  };
  const auto entries = std::views::iota(0U, load<std::uint32_t>(table, 8));
  const auto after = std::ranges::upper_bound(entries, address, {}, startOf);
  // An address past the end of the last function before it has no rule.
  Dwarf_Frame* frame = nullptr;
  if (after == entries.begin() || !frames ||
      dwarf_cfi_addrframe(frames.get(), address, &frame) != 0)
    return std::nullopt;
  const Frame owned(frame, std::free);
  return startOf(*(after - 1));
}

} // namespace irfarm::profiler
