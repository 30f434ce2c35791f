#include "harness/define/plan/selection.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <set>

namespace irfarm::plan {
namespace {

template <class Named>
std::vector<std::string> namesIn(const std::vector<Named>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Named::name);
  return names;
}

void selectSubjects(suite::Suite& suite, const std::vector<std::string>& names) {
  if (names.empty())
    return;
  std::vector<suite::SubjectSpec> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(suite.subjects, name, &suite::SubjectSpec::name);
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
std::uint64_t settingsOf(const suite::SubjectSpec& subject, const suite::Suite& suite,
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
std::vector<model::Subject> crossSubjects(suite::Suite& suite, const ExperimentSpec& spec) {
  std::vector<suite::SubjectSpec> crossed;
  std::vector<model::Subject> built;
  std::vector<model::Subject> unbuilt;
  for (const Install& install : spec.installs) {
    suite.subjects = suite::listedSubjectsAt(suite, install.prefix);
    if (suite.subjects.empty())
      suite.subjects.push_back({.prefix = install.prefix});
    else
      selectSubjects(suite, spec.selection.subjects);
    for (suite::SubjectSpec& subject : suite.subjects) {
      model::Subject described = install.subject;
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

std::vector<model::Subject> chooseSubjects(suite::Suite& suite, const ExperimentSpec& spec) {
  selectSubjects(suite, spec.selection.subjects);
  if (!spec.installs.empty())
    return crossSubjects(suite, spec);
  std::vector<model::Subject> subjects;
  subjects.reserve(suite.subjects.size());
  for (const suite::SubjectSpec& subject : suite.subjects)
    subjects.push_back({.name = subject.name, .settings = settingsOf(subject, suite)});
  return subjects;
}

void chooseCases(suite::Suite& suite, const Selection& selection) {
  const std::vector<std::string> names = namesIn(suite.workloads);
  if (names.empty())
    throw InputError(
        "the suite has only a [hunt]: run `irfarm hunt`, or name one of its findings with --only");
  for (const std::string& glob : selection.only)
    if (std::ranges::none_of(suite.workloads, [&](const suite::WorkloadSpec& each) {
          return std::ranges::any_of(each.sizes,
                                     [&](std::uint64_t size) {
                                       return model::CaseKey{each.name, size}.matches(glob);
                                     }) ||
                 std::ranges::any_of(each.files, [&](const auto& file) {
                   return model::CaseKey{each.name, 0, file.name}.matches(glob);
                 });
        }))
      throw InputError(
          fmt::format("--only: '{}' matches no workload or case{}", glob, suggest(glob, names)));
  const std::set named(selection.named.begin(), selection.named.end());
  const auto misses = [&](const model::CaseKey& key) {
    return !key.matches(selection.only) ||
           (!named.empty() && !named.contains(key.workload) && !named.contains(key.name()));
  };
  for (suite::WorkloadSpec& workload : suite.workloads) {
    std::erase_if(workload.sizes,
                  [&](std::uint64_t size) { return misses({workload.name, size}); });
    std::erase_if(workload.files,
                  [&](const auto& file) { return misses({workload.name, 0, file.name}); });
  }
  std::erase_if(suite.workloads, [](const auto& workload) {
    return workload.sizes.empty() && workload.files.empty();
  });
  if (suite.workloads.empty())
    throw InputError("the suite has none of the cases that were asked for");
}

std::vector<std::string> variantsOf(const suite::Suite& suite, const Selection& selection) {
  const std::vector<std::string> listed = namesIn(suite::listedSubjectsAt(suite, suite.folder));
  if (listed.empty())
    return {""};
  return selection.subjects.empty() ? listed : selection.subjects;
}

} // namespace irfarm::plan
