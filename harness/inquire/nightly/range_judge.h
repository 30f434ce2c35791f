#pragma once

#include "harness/inquire/nightly/run_night.h"

#include <map>

namespace irfarm::nightly {

/// A comparison that a night has made, with its samples.
struct CheckedPair {
  lab::Lab* lab;
  lab::Trial trial;
  std::size_t check; ///< Among the night's.
};

/// Judges each case from where its progress record stands, and tries every pending range again.
/// What cannot be judged becomes a pending range.
class RangeJudge {
public:
  RangeJudge(const NightContext& context, Night& night, State& state)
      : context(context), night(night), state(state) {}

  /// False if the head does not build.
  bool collect();

  std::vector<CheckedPair> findings;
  /// The commit that each case was compared with tonight.
  std::map<const CaseProgress*, std::string> bases;

private:
  /// One range of one case, to be judged.
  struct Question {
    CaseProgress* progress;
    PendingRange range;
    bool isOwed = false; ///< From an earlier night.
  };
  /// Variant, first commit and last commit.
  using Pair = std::tuple<std::string, std::string, std::string>;
  using Questions = std::map<Pair, std::vector<Question>>;

  void add(Questions& all, Question question) const;
  bool answer(const Pair& pair, std::vector<Question>& questions);
  std::optional<lab::Trial> measure(const Pair& pair, const std::vector<Question>& questions,
                                    model::Purpose purpose) const;
  void settle(const Question& question, const std::string& to, std::span<judge::Row* const> rows,
              const judge::Comparison& comparison);
  void addPending(const Question& question, PendingRange pending);
  void narrowGaps();
  std::optional<git::Commit> findOldestMeasurable(const Pair& pair,
                                                  const std::vector<Question>& questions) const;

  const NightContext& context;
  Night& night;
  State& state;
  std::set<std::string> baselines; ///< The workloads with a case that got its first.
};

lab::Lab& labOf(const NightContext& context, const std::string& variant);

/// Whether the row is of that case.
bool isOf(const judge::Row& row, const NightCase& item);

} // namespace irfarm::nightly
