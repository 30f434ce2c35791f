#include "harness/suite/variables.h"

#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>

namespace irfarm::suite {
namespace {

struct Piece {
  enum class Kind { Literal, Variable, Unclosed };
  Kind kind;
  std::string_view text;
  bool afterDollar = false;
};

std::vector<Piece> splitWord(std::string_view word) {
  std::vector<Piece> pieces;
  for (std::size_t at = 0; at < word.size();) {
    const std::string_view rest = word.substr(at);
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      pieces.push_back({Piece::Kind::Literal, rest.substr(0, 1)});
      at += 2;
    } else if (rest.front() != '{') {
      pieces.push_back({Piece::Kind::Literal, rest.substr(0, rest.find_first_of("{}", 1))});
      at += pieces.back().text.size();
    } else if (const std::size_t end = rest.find('}'); end != std::string_view::npos) {
      pieces.push_back(
          {Piece::Kind::Variable, rest.substr(1, end - 1), at > 0 && word[at - 1] == '$'});
      at += end + 1;
    } else {
      pieces.push_back({Piece::Kind::Unclosed, rest});
      break;
    }
  }
  return pieces;
}

const Value& lookUp(const Piece& piece, const Variables& variables) {
  const std::string name = printable(piece.text);
  if (piece.kind == Piece::Kind::Unclosed)
    throw InputError(fmt::format("'{}' has no closing brace; write {{{{ for a literal one", name));
  if (const auto found = variables.find(piece.text); found != variables.end())
    return found->second;
  if (piece.afterDollar)
    throw InputError(fmt::format("unknown variable {{{0}}}; if it is meant for a shell that the "
                                 "command starts, double the braces: ${{{{{0}}}}}",
                                 name));
  if (!isVariableName(piece.text) && !variables.contains(trim(piece.text)))
    throw InputError(fmt::format(
        "{{{0}}} is not a variable; double the braces to keep them: {{{{{0}}}}}", name));
  std::vector<std::string> names;
  for (const auto& [known, value] : variables)
    names.push_back(known);
  if (builtInVariables().contains(piece.text))
    throw InputError(
        fmt::format("{{{}}} has no value here; choose from: {}", name, fmt::join(names, ", ")));
  throw InputError(fmt::format("unknown variable {{{}}}{}", name, suggest(piece.text, names)));
}

} // namespace

std::string expandWord(std::string_view word, const Variables& variables) {
  std::string expanded;
  for (const Piece& piece : splitWord(word)) {
    if (piece.kind == Piece::Kind::Literal) {
      expanded += piece.text;
      continue;
    }
    const Value& value = lookUp(piece, variables);
    if (value.isList)
      throw InputError(fmt::format("{{{}}} is a list, so it must stand alone, and not in '{}'",
                                   piece.text, printable(word)));
    expanded += value.items.at(0);
  }
  return expanded;
}

Command expand(const Command& command, const Variables& variables) {
  Command expanded;
  for (const std::string& word : command) {
    const std::vector<Piece> pieces = splitWord(word);
    if (pieces.size() == 1 && pieces[0].kind == Piece::Kind::Variable) {
      const std::vector<std::string>& items = lookUp(pieces[0], variables).items;
      expanded.insert(expanded.end(), items.begin(), items.end());
    } else {
      expanded.push_back(expandWord(word, variables));
    }
  }
  return expanded;
}

bool mentions(const Command& command, std::string_view name) {
  return std::ranges::any_of(command, [&](const std::string& word) {
    return std::ranges::any_of(splitWord(word), [&](const Piece& piece) {
      return piece.kind == Piece::Kind::Variable && piece.text == name;
    });
  });
}

bool isVariableName(std::string_view name) {
  const auto isAllowed = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_' || letter == '-';
  };
  return !name.empty() && std::ranges::all_of(name, isAllowed) && name.front() != '-' &&
         !std::isdigit(static_cast<unsigned char>(name.front()));
}

const Variables& builtInVariables() {
  static const Variables builtIn = [] {
    Variables variables{{"args", Value{.isList = true}}};
    for (const char* name :
         {"input", "output", "metrics", "size", "seed", "shard", "shards", "prefix", "suite_dir"})
      variables[name] = Value{{""}};
    return variables;
  }();
  return builtIn;
}

} // namespace irfarm::suite
