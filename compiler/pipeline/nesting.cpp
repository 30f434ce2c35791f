#include "compiler/pipeline/nesting.h"

#include "compiler/dialect/irf.h"

#include <mlir/Bytecode/BytecodeReader.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Locations that other tools have inlined nest deeper than any region or type.
constexpr unsigned maxAliasNesting = 4096;
constexpr std::size_t maxAliasBytes = std::size_t{1} << 26;

class Scanner {
public:
  explicit Scanner(StringRef text) : text(text) {}

  /// Stops at the first problem, and returns it.
  std::optional<std::string> run() {
    for (; at < text.size(); ++at) {
      step();
      if (depth > irf::maxNesting)
        return "nesting is deeper than the limit of " + std::to_string(irf::maxNesting);
      if (defining && (defining->depth > maxAliasNesting || defining->addedBytes > maxAliasBytes))
        return ("an alias is past the limits of " + Twine(maxAliasNesting) + " levels and " +
                Twine(maxAliasBytes) + " bytes when spelled out")
            .str();
    }
    return std::nullopt;
  }

  SMLoc place() const { return SMLoc::getFromPointer(text.data() + at); }

private:
  struct Alias {
    unsigned depth = 0;
    std::size_t ownBytes = 0;
    std::size_t addedBytes = 0; ///< By the aliases that it uses.
  };

  bool isNext(char expected) const { return at + 1 < text.size() && text[at + 1] == expected; }

  void step() {
    switch (text[at]) {
    case '"':
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\' ? 1 : 0;
      break;
    case '/':
      if (isNext('/'))
        at = std::min(text.find('\n', at), text.size()) - 1;
      break;
    case '-':
      at += isNext('>') ? 1 : 0;
      break;
    case '<':
    case '(':
    case '[':
    case '{':
      depth += isNext('=') ? 0 : 1;
      break;
    case '>':
    case ')':
    case ']':
    case '}':
      depth -= depth > 0 ? 1 : 0;
      break;
    case '!':
    case '#':
      if (defining || depth == 0)
        readName();
      break;
    case '\n':
      if (depth == 0 && at > valueStart)
        endDefinition();
      break;
    default:
      break;
    }
  }

  void readName() {
    StringRef tail = text.drop_front(at + 1).drop_while(
        [](char letter) { return llvm::isAlnum(letter) || StringRef("_$.-").contains(letter); });
    StringRef name = text.drop_front(at).drop_back(tail.size());
    if (tail = tail.ltrim(); depth == 0 && tail.consume_front("=")) {
      endDefinition();
      defining = &aliases[name];
      valueStart = text.size() - tail.ltrim().size();
    } else if (defining) {
      Alias used = aliases.lookup(name);
      defining->depth = std::max(defining->depth, depth + used.depth);
      defining->addedBytes += used.ownBytes + used.addedBytes;
    }
  }

  void endDefinition() {
    if (defining)
      defining->ownBytes = at - std::min(at, valueStart);
    defining = nullptr;
  }

  StringRef text;
  std::size_t at = 0;
  unsigned depth = 0;
  llvm::StringMap<Alias> aliases;
  Alias* defining = nullptr;
  std::size_t valueStart = 0;
};

} // namespace

bool checkNesting(const llvm::SourceMgr& sources) {
  const llvm::MemoryBuffer& buffer = *sources.getMemoryBuffer(sources.getMainFileID());
  Scanner scanner(isBytecode(buffer) ? "" : buffer.getBuffer());
  std::optional<std::string> problem = scanner.run();
  if (problem)
    sources.PrintMessage(scanner.place(), llvm::SourceMgr::DK_Error, *problem);
  return !problem;
}

} // namespace irfarm::compiler
