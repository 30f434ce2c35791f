#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/base/support/random.h"
#include "harness/define/generate/generate.h"
#include "harness/define/generate/writer.h"

namespace irfarm::generate {

/// A valid request, as its family sees it.
struct Shard {
  std::uint64_t size; ///< This shard's units. It may be 0.
  Random random;      ///< Follows from the seed and the shard's number alone.

  // Every parameter of the family is in one of these, with its default unless the request set it.
  std::map<std::string, std::uint64_t> numbers;
  std::map<std::string, std::string> choices;
};

/// What a file in families/ returns, and registry.cpp lists.
struct Family {
  FamilyInfo info;
  void (*emit)(const Shard&, Writer&) = nullptr;
  /// Optional. Throws InputError for parameters that are valid alone but not together.
  void (*check)(const Shard&) = nullptr;
  /// Optional. It makes the family runnable.
  Reference (*writeReference)(const Shard&, const std::filesystem::path& folder) = nullptr;
  /// Defaults, by name and value, that a file's first line leaves out. A family can so gain a
  /// parameter and keep its bytes, on which the comparison with stored results depends.
  std::set<std::pair<std::string, std::string>> impliedChoices;
  /// Optional. It holds over the one in `info`.
  std::string (*suffix)(const Shard&) = nullptr;
};

/// Throws InputError, with the nearest name.
const Family& findFamily(std::string_view name);

inline ParamInfo numberParam(std::string name, std::uint64_t defaultValue,
                             std::pair<std::uint64_t, std::uint64_t> range, std::string help) {
  return {std::move(name), std::to_string(defaultValue), std::move(help), {}, range.first,
          range.second};
}

/// The first choice is the default.
inline ParamInfo choiceParam(std::string name, const std::vector<std::string>& choices,
                             std::string help) {
  return {std::move(name), choices.front(), std::move(help), choices};
}

template <typename T, std::size_t Count>
const T& pick(Random& random, const std::array<T, Count>& options) {
  return options[random.below(Count)];
}

/// A binary op on integers. Unlike `andi` and `ori`, a chain of these does not fold to a constant.
inline std::string_view pickIntegerOp(Random& random) {
  static constexpr std::array<std::string_view, 3> ops{"arith.addi", "arith.muli", "arith.xori"};
  return pick(random, ops);
}

} // namespace irfarm::generate
