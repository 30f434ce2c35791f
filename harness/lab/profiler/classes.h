#pragma once

#include "harness/lab/profiler/elf_file.h"

#include <map>
#include <string>

namespace irfarm::profiler {

/// By the start of a virtual function, the class whose table holds it. RTTI keeps those names in a
/// stripped file. A function that several classes share is left out.
std::map<std::uint64_t, std::string> classesOfFunctions(const ElfFile& file);

} // namespace irfarm::profiler
