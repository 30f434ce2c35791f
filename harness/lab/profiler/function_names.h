#pragma once

#include <string>
#include <string_view>

namespace irfarm::profiler {

/// A symbol as people say it, and as it stays from build to build: "mlir::Block::splitBlock",
/// without its parameters, its result, or the suffix of a part that the compiler split off.
std::string functionName(const std::string& symbol);

/// Of the name that RTTI holds. Empty unless that is a class's.
std::string className(const std::string& mangled);

/// Whether it is an allocator's, a container's or the like.
bool isLibraryFunction(std::string_view name);
bool isSystemLibrary(std::string_view fileName);

} // namespace irfarm::profiler
