#pragma once

#include "harness/base/support/error.h"
#include "harness/define/suite/document.h"
#include "harness/define/suite/suite.h"

#include <functional>
#include <optional>
#include <span>

namespace irfarm::suite {

using Names = std::vector<std::string>;

/// Typed access to one table of a suite. A bad value is added to the problems and reads as absent,
/// so that reading goes on. The node and the problems must outlive it.
class Table {
public:
  Table(const Node& node, Problems& problems) : node(&node), problems(&problems) {}

  const std::vector<Node>& entries() const { return node->children; }
  const Node* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }

  /// Complains of every other key, with the nearest of these.
  void allowOnly(const Names& keys) const;

  /// At the key's line, or at the table's where the key is absent.
  void complain(std::string_view key, std::string_view message) const;
  void complain(const Node& value, std::string_view message) const;
  /// Complains of an absent key, unless a misspelling of it has been reported.
  void require(std::string_view key, std::string_view message) const;
  bool isMisspelt(std::string_view key) const;

  /// Runs `action`, and turns its InputError into a complaint about `place`, a key or a value.
  template <typename Place>
  bool attempt(const Place& place, const std::function<void()>& action) const {
    try {
      action();
      return true;
    } catch (const Problems::Raised&) {
      throw;
    } catch (const InputError& error) {
      complain(place, error.what());
      return false;
    }
  }

  /// `parse` takes the key's value, and may throw InputError.
  template <typename Parse>
  auto read(std::string_view key, Parse parse) const {
    std::optional<decltype(parse(*node))> result;
    if (const Node* value = find(key))
      attempt(*value, [&] { result = parse(*value); });
    return result;
  }

  /// Text that is not blank, on one line.
  std::optional<std::string> name(std::string_view key) const;
  std::optional<std::uint32_t> count(std::string_view key, std::uint32_t least) const;
  std::optional<double> timeout(std::string_view key) const;
  /// The value's position among `names`.
  std::optional<std::size_t> choice(std::string_view key, const Names& names) const;
  /// `names` are in the order of the enumerators.
  template <typename Enum>
  void choose(std::string_view key, const Names& names, Enum& value) const {
    if (const std::optional<std::size_t> index = choice(key, names))
      value = static_cast<Enum>(*index);
  }

  Command arguments(std::string_view key) const;
  /// Arguments that start with a program.
  Command command(std::string_view key) const;
  /// Complains of each word of the key's list that `variables` cannot expand.
  void checkVariables(std::string_view key, const Variables& variables) const;

  std::optional<Table> table(std::string_view key) const;
  /// The tables of `[[key]]`.
  std::vector<Table> tables(std::string_view key) const;
  /// Another table of the same file.
  Table nested(const Node& value) const { return {value, *problems}; }

private:
  const Node* node;
  Problems* problems;
  mutable Names misspelt; ///< The keys that `allowOnly` has suggested.
};

// These throw InputError.
/// Any scalar, as a program can be given it.
std::string toText(const Node& value);
/// Text on one line, without the space around it.
std::string toLine(const Node& value);
bool toBoolean(const Node& value);
std::uint64_t toWhole(const Node& value, std::uint64_t least, std::uint64_t most);

/// The items of a list, or else the value itself.
std::span<const Node> oneOrMany(const Node& value);

} // namespace irfarm::suite
