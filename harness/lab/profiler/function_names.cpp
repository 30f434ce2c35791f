#include "harness/lab/profiler/function_names.h"

#include "harness/base/support/text.h"

#include <algorithm>
#include <array>
#include <cxxabi.h>
#include <memory>

namespace irfarm::profiler {
namespace {

/// Past this, a name gives up its templates' arguments, and past twice this, its end.
constexpr std::size_t longestName = 120;

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? replaced(text.get(), "(anonymous namespace)::", "") : "";
}

/// The length of a leading "operator<<" or "operator new", whose signs are no brackets.
std::size_t operatorLength(std::string_view text) {
  constexpr std::string_view word = "operator";
  if (text.starts_with("operator()"))
    return word.size() + 2;
  if (!text.starts_with(word) || isMadeOf(text.substr(word.size(), 1), "_"))
    return 0;
  return text.substr(word.size()).starts_with(' ')
             ? std::min(text.find('('), text.size())
             : std::min(text.find_first_not_of("<>=!+-*/%^&|~[],", word.size()), text.size());
}

std::string withoutTypes(std::string_view text, bool keepsArguments) {
  std::string name;
  int angles = 0;
  int others = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (const std::size_t length = angles + others == 0 ? operatorLength(rest) : 0; length > 0) {
      name += rest.substr(0, length);
      at += length - 1 + (rest.substr(length).starts_with(" <") ? 1 : 0);
    } else if (rest[0] == '(' || rest[0] == '[') {
      ++others;
    } else if (others > 0) {
      others -= rest[0] == ')' || rest[0] == ']' ? 1 : 0;
    } else if (rest[0] == ' ' && angles == 0) {
      // A space follows the result's type, or comes before "const".
      if (at > 0 && text[at - 1] != ')' && !rest.starts_with(" &") && !rest.starts_with(" [") &&
          !rest.starts_with(" volatile"))
        name.clear();
      else
        at = std::min(text.find("::", at), text.size()) - 1;
    } else {
      angles -= rest[0] == '>' && angles > 0 ? 1 : 0;
      if (angles == 0 || keepsArguments)
        name += rest[0];
      angles += rest[0] == '<' ? 1 : 0;
    }
  }
  return name;
}

std::string shortened(const std::string& text) {
  const std::string name = withoutTypes(text, true);
  return validUtf8(
      name.size() <= longestName ? name : withoutTypes(text, false).substr(0, 2 * longestName));
}

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

/// The outermost lambda among the template arguments of `text`, with the function that it is in.
std::string lambdaIn(std::string_view text) {
  std::vector<std::size_t> starts; // Of the argument at each depth.
  std::string_view best;
  std::size_t bestDepth = SIZE_MAX;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char sign = text[at];
    if (sign == '<' || sign == '(' || sign == '{') {
      starts.push_back(at + 1);
    } else if (!starts.empty() && (sign == ',' || sign == '>' || sign == ')' || sign == '}')) {
      const std::string_view argument = trim(text.substr(starts.back(), at - starts.back()));
      const std::size_t last = argument.rfind("::");
      if (starts.size() < bestDepth &&
          (argument.ends_with('}') ||
           (last != argument.npos && argument.substr(last).starts_with("::$_") &&
            isMadeOf(argument.substr(last + 3), "_"))))
        std::tie(best, bestDepth) = std::pair(argument, starts.size());
      starts.back() = at + 1;
      if (sign != ',')
        starts.pop_back();
    }
  }
  return std::string(best);
}

} // namespace

std::string functionName(const std::string& symbol) {
  const std::string text =
      symbol.starts_with("_Z") ? demangled(symbol.substr(0, symbol.find('@'))) : "";
  if (text.empty())
    return validUtf8(symbol.substr(0, std::min(symbol.find_first_of(".@", 1), 2 * longestName)));
  std::string name = shortened(text);
  // A lambda is mostly inlined into the wrapper that calls it, which is a library's only in name.
  if (isLibraryFunction(name) &&
      std::ranges::any_of(std::array{"::_M_invoke", "::_M_run", "::callback_fn", "::CallImpl"},
                          [&](const char* call) { return name.find(call) != name.npos; }))
    if (const std::string lambda = lambdaIn(text); !lambda.empty())
      name = shortened(lambda);
  // Rust ends each with a hash, which every build changes.
  constexpr std::size_t hashLength = 19;
  if (const std::size_t hash = name.rfind("::h");
      hash != std::string::npos && name.size() - hash == hashLength &&
      name.find_first_not_of("0123456789abcdef", hash + 3) == std::string::npos)
    name.erase(hash);
  return name;
}

std::string className(const std::string& mangled) {
  // GCC marks a local class with a star.
  const std::string type = mangled.substr(mangled.starts_with('*') ? 1 : 0);
  const bool isClass =
      !type.empty() && std::string_view("123456789NSZ").find(type[0]) != std::string_view::npos;
  return isClass ? shortened(demangled(type)) : "";
}

bool isLibraryFunction(std::string_view name) {
  return isAnyOf(name, {"malloc", "calloc", "realloc", "free", "memcpy", "memmove", "memset",
                        "memcmp", "strlen", "strcmp", "_start"}) ||
         startsWithAny(name, {"std::",
                              "__",
                              "operator new",
                              "operator delete",
                              "mi_",
                              "_mi_",
                              "je_",
                              "tc_",
                              "boost::",
                              "absl::",
                              "core::",
                              "alloc::",
                              "llvm::SmallVector",
                              "llvm::DenseMap",
                              "llvm::SmallPtrSet",
                              "llvm::StringMap",
                              "llvm::function_ref",
                              "llvm::unique_function",
                              "llvm::ilist",
                              "llvm::iplist",
                              "llvm::detail::",
                              "llvm::hash",
                              "mlir::detail::walk",
                              "llvm::BumpPtr",
                              "llvm::allocate_buffer",
                              "llvm::deallocate_buffer"});
}

bool isSystemLibrary(std::string_view fileName) {
  return startsWithAny(fileName, {"libc.so", "libc-", "libm.so", "libstdc++", "libc++", "libgcc_s",
                                  "libpthread", "ld-linux", "libgomp", "libomp", "libmimalloc",
                                  "libjemalloc", "libtcmalloc"});
}

} // namespace irfarm::profiler
