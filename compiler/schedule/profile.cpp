#include "compiler/schedule/profile.h"

#include "compiler/schedule/core/tuning.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

namespace irfarm::compiler::schedule {
namespace {

using llvm::createStringError;
using llvm::StringRef;

constexpr int deepestJson = 16;
constexpr double longestMicroseconds = 1e12;

/// LLVM's parser recurses without a limit.
bool nestsTooDeep(StringRef text) {
  int depth = 0;
  bool inString = false;
  for (std::size_t at = 0; at < text.size() && depth <= deepestJson; ++at) {
    if (text[at] == '"')
      inString = !inString;
    else if (inString)
      at += text[at] == '\\' ? 1 : 0;
    else if (text[at] == '[' || text[at] == '{')
      ++depth;
    else if (text[at] == ']' || text[at] == '}')
      --depth;
  }
  return depth > deepestJson;
}

/// So that the first error does not depend on a hash.
llvm::SmallVector<StringRef> sortedKeys(const llvm::json::Object& object) {
  llvm::SmallVector<StringRef> keys;
  for (const auto& entry : object)
    keys.push_back(entry.first);
  llvm::sort(keys);
  return keys;
}

} // namespace

llvm::Expected<Profile> Profile::read(StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::errorCodeToError(file.getError());
  if (nestsTooDeep((*file)->getBuffer()))
    return createStringError("it nests deeper than " + llvm::Twine(deepestJson));
  llvm::Expected<llvm::json::Value> json = llvm::json::parse((*file)->getBuffer());
  if (!json)
    return json.takeError();
  const llvm::json::Object* tables = json->getAsObject();
  if (!tables)
    return createStringError("it is not a JSON object");
  Profile profile;
  for (StringRef key : sortedKeys(*tables)) {
    if (key != "costs" && key != "latencies")
      return createStringError("unknown key '" + key + "'; use costs or latencies");
    const llvm::json::Object* table = tables->getObject(key);
    if (!table)
      return createStringError("'" + key + "' is not an object of names and microseconds");
    for (StringRef name : sortedKeys(*table)) {
      std::optional<double> time = table->getNumber(name);
      if (!time || *time < 0 || *time > longestMicroseconds)
        return createStringError(
            llvm::formatv("'{0}' in {1} is {2}, and must be from 0 to 1e12 microseconds", name, key,
                          *table->get(name)));
      (key == "costs" ? profile.costs : profile.latencies)[name] =
          std::llround(*time * tuning::cyclesPerMicrosecond);
    }
  }
  return profile;
}

} // namespace irfarm::compiler::schedule
