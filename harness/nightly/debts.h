#pragma once

#include "harness/nightly/watch.h"

#include <map>

namespace irfarm::nightly {

/// A comparison that a night has made, with its samples.
struct Finding {
  bisect::Trials* trials;
  bisect::Trial trial;
  std::size_t check; ///< Among the night's.
};

/// Judges each case from where its account stands, and tries every debt again. What cannot be
/// judged becomes a debt.
class Collector {
public:
  Collector(const Means& means, Night& night, State& state)
      : means(means), night(night), state(state) {}

  /// False if the head does not build.
  bool collect();

  std::vector<Finding> findings;
  /// The commit that each case was compared with tonight.
  std::map<const Account*, std::string> bases;

private:
  /// One range of one case, to be judged.
  struct Question {
    Account* account;
    Debt range;
    bool isOwed = false; ///< From an earlier night.
  };
  /// Variant, first commit and last commit.
  using Pair = std::tuple<std::string, std::string, std::string>;
  using Questions = std::map<Pair, std::vector<Question>>;

  void add(Questions& all, Question question) const;
  bool answer(const Pair& pair, std::vector<Question>& questions);
  std::optional<bisect::Trial> measure(const Pair& pair, const std::vector<Question>& questions,
                                       record::Purpose purpose) const;
  void settle(const Question& question, const std::string& to, std::span<judge::Row* const> rows,
              const judge::Comparison& comparison);
  void owe(const Question& question, Debt debt);
  void narrowGaps();
  std::optional<git::Commit> findOldestMeasurable(const Pair& pair,
                                                  const std::vector<Question>& questions) const;

  const Means& means;
  Night& night;
  State& state;
  std::set<std::string> baselines; ///< The workloads with a case that got its first.
};

bisect::Trials& trialsOf(const Means& means, const std::string& variant);

/// Whether the row is of that case.
bool isOf(const judge::Row& row, const Case& item);

/// Whether it is inconclusive only for being one of many series.
bool looksWorse(const judge::Row& row);

} // namespace irfarm::nightly
