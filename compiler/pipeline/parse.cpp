#include "compiler/pipeline/parse.h"

#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/Parser/Parser.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// The first bracket past the nesting limit, or null. MLIR's parser would overflow its stack.
const char* findTooDeep(StringRef text) {
  unsigned depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto isNext = [&](char expected) { return at + 1 < text.size() && text[at + 1] == expected; };
    switch (text[at]) {
    case '"':
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\' ? 1 : 0;
      break;
    case '/':
      if (isNext('/'))
        at = std::min(text.find('\n', at), text.size());
      break;
    case '-':
      at += isNext('>') ? 1 : 0;
      break;
    case '<':
    case '(':
    case '[':
    case '{':
      if (!isNext('=') && ++depth > irf::maxNesting)
        return text.data() + at;
      break;
    case '>':
    case ')':
    case ']':
    case '}':
      depth -= depth > 0 ? 1 : 0;
      break;
    default:
      break;
    }
  }
  return nullptr;
}

} // namespace

OwningOpRef<ModuleOp> parse(llvm::SourceMgr& sources, MLIRContext& context) {
  const llvm::MemoryBuffer& buffer = *sources.getMemoryBuffer(sources.getMainFileID());
  if (const char* bracket = isBytecode(buffer) ? nullptr : findTooDeep(buffer.getBuffer())) {
    auto [line, column] = sources.getLineAndColumn(SMLoc::getFromPointer(bracket));
    emitError(FileLineColLoc::get(&context, buffer.getBufferIdentifier(), line, column))
        << "nesting is deeper than the limit of " << irf::maxNesting;
    return nullptr;
  }
  return parseSourceFile<ModuleOp>(sources, ParserConfig(&context, /*verifyAfterParse=*/false));
}

} // namespace irfarm::compiler
