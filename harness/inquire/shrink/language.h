#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace irfarm::shrink {

enum class Language { Mlir, Llvm, C /* and C++ */ };

/// By the file's suffix. Throws InputError.
Language languageOf(const std::filesystem::path& file);

/// Inputs on which a compiler has nothing to do, so that its time is its start-up. Smallest first.
std::vector<std::string> idleInputs(Language language);

} // namespace irfarm::shrink
