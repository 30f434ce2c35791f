#include "harness/base/support/text.h"
#include "harness/cli/command_line.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/define/generate/generate.h"
#include "harness/store/store.h"

#include <set>

namespace irfarm::cli {

using namespace commands;

namespace {

using Words = std::set<std::string>;

/// CLI11 tells an option's choices only in its type's name, as "TEXT:{text,json}".
Words choicesOf(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t start = type.find('{');
  Words choices;
  if (start != std::string::npos)
    for (const std::string_view choice :
         split(std::string_view(type).substr(start + 1, type.rfind('}') - start - 1), ','))
      choices.emplace(choice);
  return choices;
}

Words storedSubjects(std::span<const std::string> typed) {
  const auto option = std::ranges::find(typed, "--store");
  const store::Store store(typed.end() - option > 1 ? option[1] : defaultStore, [](auto&&) {});
  Words names;
  for (const store::Entry& entry : store.list(store::Extent::Outline))
    for (const model::Subject& subject : entry.run.subjects)
      names.insert(subject.name);
  return names;
}

/// What may follow `typed`.
Words wordsAfter(CLI::App& app, std::span<const std::string> typed, bool wantsOption) {
  Words words;
  const CLI::App* command = &app;
  for (const CLI::App* each : app.get_subcommands(nullptr))
    if (typed.empty())
      words.insert(each->get_name());
    else if (each->get_name() == typed.front())
      command = each;
  const CLI::Option* previous =
      typed.empty() ? nullptr : command->get_option_no_throw(typed.back());
  if (previous && previous->nonpositional() && previous->get_expected_min() > 0)
    return choicesOf(*previous);
  if (wantsOption) {
    for (const CLI::Option* option : command->get_options())
      for (const std::string& name : option->get_lnames())
        words.insert("--" + name);
  } else if (command->get_name() == "generate") {
    for (const generate::FamilyInfo& family : generate::families())
      words.emplace(family.name);
  } else if (command->get_name() == "compare") {
    return storedSubjects(typed);
  }
  return words;
}

/// Spells --option=value as two words. Bash makes three of it, and zsh one.
std::vector<std::string> separated(std::span<const std::string> words) {
  std::vector<std::string> all;
  for (const std::string& word : words) {
    const std::size_t sign = word.find('=');
    if (word.starts_with("--") && sign != std::string::npos)
      all.insert(all.end(), {word.substr(0, sign), word.substr(sign + 1)});
    else if (word != "=")
      all.push_back(word);
  }
  if (words.empty() || words.back() == "=")
    all.emplace_back();
  return all;
}

} // namespace

int complete(CLI::App& app, std::span<const std::string> words) {
  std::vector<std::string> typed = separated(words);
  const std::string start = typed.back();
  typed.pop_back();
  std::string text;
  for (const std::string& word : wordsAfter(app, typed, start.starts_with('-')))
    if (word.starts_with(start) && printable(word) == word)
      text += word + '\n';
  emit(text);
  return Fine;
}

} // namespace irfarm::cli
