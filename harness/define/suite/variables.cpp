#include "harness/define/suite/variables.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/limits.h"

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

[[noreturn]] void refuse(const Piece& piece, const Variables& variables) {
  const std::string name = printable(piece.text);
  if (piece.kind == Piece::Kind::Unclosed)
    throw InputError(fmt::format("'{}' has no closing brace; write {{{{ for a literal one", name));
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

/// Expands the words of one command, and holds them to the limit.
class Expander {
public:
  Expander(const Variables& variables, const Variables& more) : variables(variables), more(more) {}

  std::string oneWord(std::string_view word) {
    std::string expanded;
    for (const Piece& piece : splitWord(word)) {
      const Value* value = piece.kind == Piece::Kind::Literal ? nullptr : &lookUp(piece);
      if (value && value->isList)
        throw InputError(fmt::format("{{{}}} is a list, so it must stand alone, and not in '{}'",
                                     piece.text, printable(word)));
      expanded += counted(value ? value->items.at(0) : piece.text);
    }
    return expanded;
  }

  void append(std::string_view word, Command& command) {
    const std::vector<Piece> pieces = splitWord(word);
    if (pieces.size() != 1 || pieces[0].kind != Piece::Kind::Variable)
      return command.push_back(oneWord(word));
    const Value& value = lookUp(pieces[0]);
    for (const std::string& item : value.items)
      command.emplace_back(value.isTemplate ? oneWord(item) : counted(item));
  }

private:
  const Value& lookUp(const Piece& piece) const {
    if (piece.kind == Piece::Kind::Variable)
      for (const Variables* each : {&variables, &more})
        if (const auto found = each->find(piece.text); found != each->end())
          return found->second;
    Variables all = variables;
    all.insert(more.begin(), more.end());
    refuse(piece, all);
  }

  std::string_view counted(std::string_view text) {
    bytes += text.size() + 1;
    if (bytes > limits::commandBytes)
      throw InputError(fmt::format("it expands to over {} MiB", limits::commandBytes >> 20));
    return text;
  }

  const Variables& variables;
  const Variables& more;
  std::size_t bytes = 0;
};

} // namespace

std::string expandWord(std::string_view word, const Variables& variables) {
  return Expander(variables, {}).oneWord(word);
}

Command expand(const Command& command, const Variables& variables, const Variables& more) {
  Expander expander(variables, more);
  Command expanded;
  for (const std::string& word : command)
    expander.append(word, expanded);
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
  return isMadeOf(name, "_-") && name.front() != '-' &&
         !std::isdigit(static_cast<unsigned char>(name.front()));
}

const Variables& builtInVariables() {
  static const Variables builtIn = [] {
    Variables variables{{"args", Value{.isList = true}}};
    for (const char* name : {"input", "output", "metrics", "size", "seed", "shard", "shards",
                             "prefix", "suite_dir", "workdir"})
      variables[name] = Value{{""}};
    return variables;
  }();
  return builtIn;
}

} // namespace irfarm::suite
