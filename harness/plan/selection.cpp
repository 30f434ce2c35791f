#include "harness/plan/selection.h"

#include "harness/support/error.h"
#include "harness/support/hash.h"
#include "harness/support/text.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fnmatch.h>
#include <set>

namespace irfarm::plan {
namespace {

template <class Named>
std::vector<std::string> namesIn(const std::vector<Named>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Named::name);
  return names;
}

template <class Misses>
void dropCases(suite::Suite& suite, Misses misses) {
  for (suite::Workload& workload : suite.workloads) {
    if (!misses(workload.name))
      continue;
    std::erase_if(workload.sizes,
                  [&](std::uint64_t size) { return misses(caseName(workload.name, size, "")); });
    std::erase_if(workload.files,
                  [&](const auto& file) { return misses(caseName(workload.name, 0, file.name)); });
  }
  std::erase_if(suite.workloads, [](const auto& workload) {
    return workload.sizes.empty() && workload.files.empty();
  });
}

void selectSubjects(suite::Suite& suite, const std::vector<std::string>& names) {
  if (names.empty())
    return;
  std::vector<suite::Subject> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(suite.subjects, name, &suite::Subject::name);
    if (found == suite.subjects.end())
      throw InputError(fmt::format("--subject: {} has no subject '{}'{}", suite.path.string(), name,
                                   suggest(name, namesIn(suite.subjects))));
    if (std::ranges::count(names, name) > 1)
      throw InputError(fmt::format("--subject: '{}' is given twice", name));
    chosen.push_back(*found);
  }
  suite.subjects = std::move(chosen);
}

/// With `ownPrefix` left out, since each build of a revision has another.
std::uint64_t settingsOf(const suite::Subject& subject, const suite::Suite& suite,
                         const std::string& ownPrefix = "") {
  std::string text = fmt::format("{}\n{}\n{}", subject.prefix.string(),
                                 shellJoin(subject.compileArgs), shellJoin(subject.runArgs));
  for (const auto& [name, value] : subject.vars)
    text += fmt::format("\nvar {} {}", name, shellJoin(value.items));
  for (const auto& [name, value] : subject.env)
    text += fmt::format("\nenv {} {}", name, value);
  boost::replace_all(text, ownPrefix, "{prefix}");
  boost::replace_all(text, suite.folder.string(), "{suite_dir}");
  return hashBytes(text);
}

/// Replaces the suite's subjects with one for each of them in each install that was built.
std::vector<record::Subject> crossSubjects(suite::Suite& suite, const Recipe& recipe) {
  std::vector<suite::Subject> crossed;
  std::vector<record::Subject> built;
  std::vector<record::Subject> unbuilt;
  for (const Install& install : recipe.installs) {
    suite.subjects = suite::listedSubjectsAt(suite, install.prefix);
    if (suite.subjects.empty())
      suite.subjects.push_back({.prefix = install.prefix});
    else
      selectSubjects(suite, recipe.selection.subjects);
    for (suite::Subject& subject : suite.subjects) {
      record::Subject described = install.subject;
      described.variant = subject.name;
      described.settings = settingsOf(subject, suite, install.prefix);
      if (!subject.name.empty())
        described.name = subject.name + "@" + described.name;
      subject.name = described.name;
      if (described.isBuilt())
        crossed.push_back(std::move(subject));
      (described.isBuilt() ? built : unbuilt).push_back(std::move(described));
    }
  }
  suite.subjects = std::move(crossed);
  std::ranges::move(unbuilt, std::back_inserter(built));
  return built;
}

} // namespace

std::string caseName(const std::string& workload, std::uint64_t size, const std::string& file) {
  return workload + "/" + (size > 0 ? std::to_string(size) : file);
}

std::vector<record::Subject> chooseSubjects(suite::Suite& suite, const Recipe& recipe) {
  selectSubjects(suite, recipe.selection.subjects);
  if (!recipe.installs.empty())
    return crossSubjects(suite, recipe);
  std::vector<record::Subject> subjects;
  subjects.reserve(suite.subjects.size());
  for (const suite::Subject& subject : suite.subjects)
    subjects.push_back({.name = subject.name, .settings = settingsOf(subject, suite)});
  return subjects;
}

void chooseCases(suite::Suite& suite, const Selection& selection) {
  const std::vector<std::string> names = namesIn(suite.workloads);
  if (const std::string& glob = selection.only; !glob.empty())
    dropCases(suite, [&](const std::string& name) {
      return name != glob && ::fnmatch(glob.c_str(), name.c_str(), 0) != 0;
    });
  if (const std::set named(selection.named.begin(), selection.named.end()); !named.empty())
    dropCases(suite, [&](const std::string& name) { return !named.contains(name); });
  if (suite.workloads.empty())
    throw InputError(fmt::format("--only: '{}' matches no workload or case{}", selection.only,
                                 suggest(selection.only, names)));
}

std::vector<std::string> variantsOf(const suite::Suite& suite, const Selection& selection) {
  const std::vector<std::string> listed = namesIn(suite::listedSubjectsAt(suite, suite.folder));
  if (listed.empty())
    return {""};
  return selection.subjects.empty() ? listed : selection.subjects;
}

} // namespace irfarm::plan
