#include "harness/lab/profiler/classes.h"

#include "harness/lab/profiler/function_names.h"

namespace irfarm::profiler {
namespace {

constexpr std::size_t wordBytes = 8;
/// Stands for a pointer into another file.
constexpr std::uint64_t elsewhere = 1;

/// The section that holds virtual tables, as it is once loaded at the file's own addresses.
struct Words {
  std::uint64_t start = 0;
  std::vector<std::uint64_t> values;

  bool has(std::uint64_t address) const {
    return address % wordBytes == 0 && (address - start) / wordBytes < values.size();
  }
  std::uint64_t& at(std::uint64_t address) { return values[(address - start) / wordBytes]; }
};

std::vector<std::pair<Elf_Scn*, GElf_Shdr>> sectionsOf(Elf* elf) {
  std::vector<std::pair<Elf_Scn*, GElf_Shdr>> sections;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section; section = elf_nextscn(elf, section))
    gelf_getshdr(section, &sections.emplace_back(section, GElf_Shdr()).second);
  return sections;
}

void relocate(Words& words, Elf* elf) {
  for (const auto& [section, header] : sectionsOf(elf)) {
    if (header.sh_type != SHT_RELA || (header.sh_flags & SHF_ALLOC) == 0)
      continue;
    Elf_Data* entries = elf_getdata(section, nullptr);
    Elf_Data* symbols = elf_getdata(elf_getscn(elf, header.sh_link), nullptr);
    GElf_Rela entry{};
    for (int index = 0; gelf_getrela(entries, index, &entry); ++index) {
      if (!words.has(entry.r_offset))
        continue;
      GElf_Sym symbol{};
      const auto number = static_cast<int>(GELF_R_SYM(entry.r_info));
      gelf_getsym(symbols, number, &symbol);
      words.at(entry.r_offset) = number != 0 && symbol.st_shndx == SHN_UNDEF
                                     ? elsewhere
                                     : symbol.st_value + entry.r_addend;
    }
  }
}

/// A table is a zero or negative offset, a pointer to the class's RTTI, and the functions.
void readTables(const ElfFile& file, Words& words, std::map<std::uint64_t, std::string>& classes) {
  constexpr std::size_t longestMangled = 4096;
  const std::vector<std::uint64_t>& values = words.values;
  for (std::size_t at = 1; at < values.size(); ++at) {
    if (static_cast<std::int64_t>(values[at - 1]) > 0 || !words.has(values[at]) ||
        !words.has(values[at] + wordBytes))
      continue;
    const std::string_view text =
        file.bytesAt(words.at(values[at] + wordBytes)).substr(0, longestMangled);
    const std::string name = className(std::string(text.substr(0, text.find('\0'))));
    for (std::size_t slot = at + 1;
         !name.empty() && slot < values.size() &&
         (values[slot] == elsewhere || (values[slot] != 0 && file.isCode(values[slot])));
         ++slot)
      if (const auto [place, isNew] = classes.try_emplace(values[slot], name);
          place->second != name)
        place->second.clear();
  }
}

} // namespace

std::map<std::uint64_t, std::string> classesOfFunctions(const ElfFile& file) {
  std::map<std::uint64_t, std::string> classes;
  std::size_t names = 0;
  if (!file.elf() || elf_getshdrstrndx(file.elf(), &names) != 0)
    return classes;
  GElf_Ehdr whole{};
  gelf_getehdr(file.elf(), &whole);
  for (const auto& [section, header] : sectionsOf(file.elf())) {
    const char* text = elf_strptr(file.elf(), names, header.sh_name);
    const std::string_view name = text ? text : "";
    // A program at a fixed address needs no relocations, and keeps them with its constants.
    if (name != ".data.rel.ro" && (name != ".rodata" || whole.e_type != ET_EXEC))
      continue;
    const std::string_view bytes = file.bytesAt(header.sh_addr).substr(0, header.sh_size);
    Words words{header.sh_addr, std::vector<std::uint64_t>(bytes.size() / wordBytes)};
    for (std::size_t index = 0; index < words.values.size(); ++index)
      words.values[index] = load<std::uint64_t>(bytes, index * wordBytes);
    relocate(words, file.elf());
    readTables(file, words, classes);
  }
  std::erase_if(classes, [](const auto& each) { return each.second.empty(); });
  return classes;
}

} // namespace irfarm::profiler
