#include "harness/lab/profiler/naming.h"

#include "harness/lab/profiler/classes.h"
#include "harness/lab/profiler/function_names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <ranges>
#include <set>

namespace irfarm::profiler {
namespace {

using model::Function;
using model::FunctionKind;

/// By address, the functions that it lies in. Those inlined come after the one that holds them.
using Frames = std::map<std::uint64_t, std::vector<Function>>;

Function functionOf(const std::string& name, bool isSystem) {
  if (name.empty())
    return {"[unnamed]", isSystem ? FunctionKind::Library : FunctionKind::Unnamed};
  return {name, isSystem || isLibraryFunction(name) ? FunctionKind::Library : FunctionKind::Own};
}

class Symbols {
public:
  explicit Symbols(Dwfl_Module* module) {
    for (int index = module ? dwfl_module_getsymtab(module) : 0; index-- > 1;) {
      GElf_Sym symbol{};
      GElf_Addr address = 0;
      if (const char* name =
              dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
          name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0 &&
          symbol.st_shndx != SHN_UNDEF)
        all.push_back({address, symbol.st_size, name});
    }
    std::ranges::sort(all, {}, &Symbol::start);
  }

  /// Only a symbol that spans the address counts, since the nearest one is mostly another
  /// function's. There are several where the linker has merged functions that are alike.
  std::set<std::string> at(std::uint64_t address) const {
    std::set<std::string> names;
    const auto after = std::ranges::upper_bound(all, address, {}, &Symbol::start);
    if (after != all.begin())
      for (const Symbol& each :
           std::ranges::equal_range(all, std::prev(after)->start, {}, &Symbol::start))
        if (address - each.start < each.size)
          names.insert(functionName(each.name));
    return names;
  }

private:
  struct Symbol {
    std::uint64_t start;
    std::uint64_t size;
    const char* name;
  };

  std::vector<Symbol> all;
};

template <class Visit>
void forEachWithin(Dwarf_Die& entry, Frames& frames, Visit visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = dwarf_ranges(&entry, 0, &base, &start, &end); next > 0;
       next = dwarf_ranges(&entry, next, &base, &start, &end))
    // The linker gives code that it dropped an address near 0.
    for (auto each = frames.lower_bound(start);
         start > 1 && each != frames.end() && each->first < end; ++each)
      visit(each->second);
}

Function inlinedFunction(Dwarf_Die& entry) {
  Dwarf_Attribute attribute{};
  const char* symbol =
      dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_linkage_name, &attribute));
  const char* plain = dwarf_diename(&entry);
  const char* file = dwarf_decl_file(&entry);
  const std::string_view path = file ? file : "";
  return functionOf(symbol || plain ? functionName(symbol ? symbol : plain) : "",
                    path.find("/include/c++/") != std::string_view::npos);
}

void addInlined(Dwarf_Die& parent, Frames& frames) {
  Dwarf_Die entry{};
  for (int status = dwarf_child(&parent, &entry); status == 0;
       status = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    bool isSampled = tag != DW_TAG_inlined_subroutine;
    if (!isSampled)
      forEachWithin(entry, frames, [&](std::vector<Function>& functions) {
        functions.push_back(inlinedFunction(entry));
        isSampled = true;
      });
    if (isSampled && dwarf_haschildren(&entry) > 0)
      addInlined(entry, frames);
  }
}

/// Goes through the units itself, since clang writes no index of their addresses.
void addInlined(Dwfl_Module* module, Frames& frames) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = dwfl_module_nextcu(module, nullptr, &bias); unit && bias == 0;
       unit = dwfl_module_nextcu(module, unit, &bias)) {
    bool isSampled = false;
    forEachWithin(*unit, frames, [&](const std::vector<Function>&) { isSampled = true; });
    if (isSampled)
      addInlined(*unit, frames);
  }
}

void nameFrames(const fs::path& path, Frames& frames) {
  static const Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_standard_find_debuginfo};
  const ElfFile file(path);
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&callbacks), dwfl_end);
  Dwfl_Module* module =
      file.elf() ? dwfl_report_elf(session.get(), path.c_str(), path.c_str(), -1, 0, true)
                 : nullptr;
  dwfl_report_end(session.get(), nullptr, nullptr);
  const bool isSystem = isSystemLibrary(path.filename().string());
  const Symbols symbols(module);
  std::optional<std::map<std::uint64_t, std::string>> classes;
  for (auto& [address, functions] : frames) {
    const std::set<std::string> names = symbols.at(address);
    std::string name = names.size() == 1 || (isSystem && !names.empty()) ? *names.rbegin() : "";
    if (const std::optional<std::uint64_t> start =
            names.empty() && !isSystem ? file.functionStart(address) : std::nullopt) {
      if (!classes)
        classes = classesOfFunctions(file);
      if (const auto found = classes->find(*start); found != classes->end())
        name = found->second + "::[virtual]";
    }
    functions = {functionOf(name, isSystem)};
  }
  if (module && !isSystem)
    addInlined(module, frames);
}

/// Gives each function and stack its number.
class Numbering {
public:
  std::uint32_t call(std::uint32_t caller, const Function& function) {
    const auto [number, isNewFunction] =
        functions.try_emplace({function.name, function.kind}, profiles.functions.size());
    if (isNewFunction)
      profiles.functions.push_back(function);
    // A function that calls itself appears once.
    if (caller != 0 && profiles.stacks[caller].function == number->second)
      return caller;
    const auto [stack, isNew] =
        stacks.try_emplace({caller, number->second}, profiles.stacks.size());
    if (isNew)
      profiles.stacks.push_back({caller, number->second});
    return stack->second;
  }

  model::Profiles profiles{.stacks = {{}}};

private:
  std::map<std::pair<std::string, FunctionKind>, std::uint32_t> functions;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> stacks;
};

} // namespace

model::Profiles nameProfiles(const std::vector<RawProfile>& recordings) {
  std::map<std::string, Frames> byFile;
  for (const RawProfile& recording : recordings)
    for (const auto& [places, count] : recording.stacks)
      for (const auto& [file, address] : places)
        byFile[recording.files[file]][address];
  for (auto& [path, frames] : byFile)
    nameFrames(path.starts_with('/') ? path : "", frames);

  Numbering numbering;
  for (std::uint32_t round = 0; round < recordings.size(); ++round) {
    const RawProfile& recording = recordings[round];
    std::map<std::uint32_t, std::uint32_t> counts;
    for (const auto& [places, count] : recording.stacks) {
      std::uint32_t stack = 0;
      for (const auto& [file, address] : std::views::reverse(places))
        for (const Function& function : byFile[recording.files[file]][address])
          stack = numbering.call(stack, function);
      counts[stack] += count;
    }
    for (const auto& [stack, samples] : counts)
      numbering.profiles.counts.push_back({.round = round,
                                           .stack = stack,
                                           .samples = samples,
                                           .seconds = samples / recording.hertz});
  }
  return std::move(numbering.profiles);
}

} // namespace irfarm::profiler
