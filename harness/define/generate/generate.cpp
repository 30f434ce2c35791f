#include "harness/define/generate/generate.h"

#include <algorithm>
#include <charconv>

#include <fmt/ranges.h>

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void checkNames(const FamilyInfo& info, const Params& params) {
  std::vector<std::string> names;
  names.reserve(info.params.size());
  for (const ParamInfo& param : info.params)
    names.push_back(param.name);
  for (const auto& [name, value] : params)
    if (std::ranges::find(names, name) == names.end())
      throw InputError(fmt::format("generator '{}' has no parameter '{}'{}", info.name,
                                   printable(name), suggest(name, names)));
}

std::uint64_t numberOf(const FamilyInfo& info, const ParamInfo& param, const std::string& text) {
  std::uint64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number < param.min || number > param.max)
    throw InputError(
        fmt::format("parameter '{}' of generator '{}' must be a whole number from {}, not '{}'",
                    param.name, info.name, allowedValues(param), printable(text)));
  return number;
}

std::string parseChoice(const FamilyInfo& info, const ParamInfo& param, const std::string& text) {
  if (std::ranges::find(param.choices, text) == param.choices.end())
    throw InputError(fmt::format("parameter '{}' of generator '{}' cannot be '{}'{}", param.name,
                                 info.name, printable(text), suggest(text, param.choices)));
  return text;
}

Shard resolve(const Family& entry, const ShardSpec& request) {
  const FamilyInfo& info = entry.info;
  Shard shard{shardSize(request), Random(request.seed).fork(request.shard)};
  checkNames(info, request.params);
  for (const ParamInfo& param : info.params) {
    const auto given = request.params.find(param.name);
    const std::string& text = given == request.params.end() ? param.defaultValue : given->second;
    if (param.isText)
      shard.choices[param.name] = text;
    else if (param.choices.empty())
      shard.numbers[param.name] = numberOf(info, param, text);
    else
      shard.choices[param.name] = parseChoice(info, param, text);
  }
  if (entry.check)
    entry.check(shard);
  return shard;
}

/// The first line is the command that writes the file again.
void printOrigin(const Family& entry, const ShardSpec& request, const Shard& shard, Writer& out) {
  const FamilyInfo& info = entry.info;
  out.print("{} irfarm generate {} --size {} --seed {} --shard {}/{}",
            suffixOf(request) == ".ll" ? ";" : "//", info.name, request.size, request.seed,
            request.shard, request.shards);
  for (const auto& [name, number] : shard.numbers)
    out.print(" --param {}={}", name, number);
  for (const auto& [name, choice] : shard.choices)
    if (!entry.impliedChoices.contains({name, choice}))
      out.print(" --param {}={}", name, choice);
  out.print("\n");
}

} // namespace

std::string allowedValues(const ParamInfo& param) {
  if (param.isText)
    return "text";
  return param.choices.empty() ? fmt::format("{} to {}", param.min, param.max)
                               : fmt::format("{}", fmt::join(param.choices, ", "));
}

std::uint64_t shardSize(const ShardSpec& request) {
  if (request.size == 0)
    throw InputError("size must be at least 1, not 0");
  if (request.shards == 0)
    throw InputError("the number of shards must be at least 1, not 0");
  if (request.shard >= request.shards)
    throw InputError(fmt::format("there is no shard {} of {}: shards count from 0 to {}",
                                 request.shard, request.shards, request.shards - 1));
  return request.size / request.shards + (request.shard < request.size % request.shards ? 1 : 0);
}

void validate(const ShardSpec& request) { resolve(findFamily(request.family), request); }

std::string suffixOf(const ShardSpec& request) {
  const Family& entry = findFamily(request.family);
  return entry.suffix ? entry.suffix(resolve(entry, request)) : entry.info.suffix;
}

void emit(const ShardSpec& request, int fd, const std::function<void()>& beforeWrite) {
  const Family& entry = findFamily(request.family);
  const Shard shard = resolve(entry, request);
  Writer out(fd, beforeWrite);
  printOrigin(entry, request, shard, out);
  entry.emit(shard, out);
  out.flush();
}

Reference writeReference(const ShardSpec& request, const std::filesystem::path& folder) {
  const Family& entry = findFamily(request.family);
  const Shard shard = resolve(entry, request);
  if (!entry.writeReference)
    throw InputError(fmt::format("generator '{}' is not runnable: it has no inputs or results",
                                 entry.info.name));
  std::filesystem::create_directories(folder);
  return entry.writeReference(shard, folder);
}

} // namespace irfarm::generate
