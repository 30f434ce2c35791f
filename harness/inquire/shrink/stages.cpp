#include "harness/inquire/shrink/stages.h"

#include "harness/base/support/error.h"
#include "harness/base/support/stopping.h"
#include "harness/base/support/text.h"
#include "harness/inquire/shrink/cut.h"
#include "harness/inquire/shrink/generated.h"
#include "harness/inquire/shrink/shorten.h"
#include "harness/inquire/shrink/tuning.h"

#include <fmt/format.h>

namespace irfarm::shrink {
namespace {

constexpr std::size_t rounds = 3;

bool isOnPath(const std::string& function, const std::vector<HotPath>& causes) {
  return std::ranges::any_of(causes, [&](const HotPath& cause) {
    return cause.function == function || std::ranges::count(cause.path, function) > 0;
  });
}

/// Where no idle input works, a quick one is the only evidence that the slowdown is not start-up.
bool findsQuickInput(Search& search) {
  if (search.sawQuickInput())
    return true;
  const std::string text = search.best().text;
  const Tokens tokens(text, search.language);
  if (auto request = originOf(text)) {
    request->size = request->shards;
    search.offer(generateText(*request, text.size()).value_or(text));
  } else if (const std::vector<Structure> found = findStructures(tokens); !found.empty()) {
    search.offer(cutUnits(tokens, found.front(), 1, found.front().count() - 2));
  }
  return search.sawQuickInput();
}

class Stages {
public:
  Stages(Language language, const Tools& tools) : language(language), tools(tools) {}

  void run(const std::string& original, double budgetSeconds) {
    judgeOriginal(original);
    Search search(tools.measurer, language, original, result.slowdown);
    search.onTest = [&](bool isNewBest) {
      result.tests = search.testCount();
      if (isNewBest)
        keep(search.best());
      tools.show(stage, &search);
    };
    keep(search.best());
    tools.measurer.limitTo(budgetSeconds);
    try {
      propose(search);
    } catch (const BudgetSpent&) {
      result.ending = Ending::BudgetSpent;
    }
    tools.measurer.limitTo(noLimit);
    if (!startUpFailure.empty() && !findsQuickInput(search))
      doubt("The slowdown may be one of start-up: every input that the commands accepted was "
            "slow, and on an empty one " +
            startUpFailure);
    const std::size_t chosen = chooseCheckpoint(search.checkpoints());
    begin("measuring how it grows");
    result.growth = measureGrowth(tools.measurer, language,
                                  std::span(search.checkpoints()).first(chosen + 1), idle);
  }

  Result result;

private:
  void begin(const std::string& name) { tools.show(stage = name, nullptr); }

  void keep(const Checkpoint& checkpoint) {
    tools.keep(checkpoint.text);
    result.text = checkpoint.text;
    result.slowdown = checkpoint.slowdown;
  }

  void doubt(const std::string& note) {
    result.isInDoubt = true;
    result.notes.push_back(note);
  }

  static void requireSuccess(const Timing& timing) {
    if (!timing.failure.empty())
      throw InputError("both commands must work on a copy of the input, but " + timing.failure);
  }

  void judgeOriginal(const std::string& original) {
    begin("judging the original");
    const Timing first = tools.measurer.time(original, 0);
    requireSuccess(first);
    originalVerdict = tools.measurer.judge(original);
    if (!originalVerdict.isSlower)
      throw InputError(fmt::format("the input shows no slowdown, so there is nothing to shrink: A "
                                   "took {} and B {}, and a full comparison does not find B slower",
                                   formatSeconds(first.base), formatSeconds(first.head)));
    if (!originalVerdict.causes.empty())
      result.hotFunction = originalVerdict.causes.front().function;
    idle = chooseIdleInput(tools.measurer, language);
    result.slowdown = measureSlowdown(tools.measurer, original, idle, rounds);
    requireSuccess(result.slowdown.total);
    // Up to its failure a command has still started, so that time is a lower bound.
    startUpFailure = result.slowdown.startUp.failure;
    bar = barFor(result.slowdown);
  }

  void propose(Search& search) {
    const double half = std::max(bar.seconds, search.best().slowdown.excess() / 2);
    const Bar roomy = bar.scaled(tuning::headroom);
    if (originOf(search.best().text)) {
      // The size first, since that makes every later test cheaper.
      begin("lowering the size and the parameters");
      search.setBar(roomy);
      lowerSize(search);
      search.setBar(bar);
      lowerParameters(search);
      lowerSize(search);
      return;
    }
    // At first half of the excess must stay, or many slightly slow functions could oust the worst.
    search.setBar({bar.ratio, half});
    reduce(search, Depth::Functions);
    const auto shorten = [&] {
      begin("shortening what repeats");
      search.setBar(roomy);
      shortenRepeats(search, tuning::finestPart);
      // With that room, noise no longer saves the repeats that have no part in the slowdown.
      search.setBar(bar);
      shortenRepeats(search, 2);
    };
    const auto reduceRest = [&] { reduce(search, Depth::Everything); };
    const auto gains = [&](const auto& step) {
      const std::size_t before = search.best().weight;
      step();
      return 20 * search.best().weight < 19 * before;
    };
    shorten();
    // What one removes may let the other go on.
    while (gains(reduceRest) && gains(shorten)) {
    }
  }

  void reduce(Search& search, Depth depth) {
    if (!canReduce)
      return;
    begin(depth == Depth::Functions ? "removing functions" : "reducing what is left");
    const std::string failure = tools.reduce(search, depth);
    canReduce = failure.empty();
    if (!canReduce && depth == Depth::Functions)
      doubt("Only repeated structure was cut, since " + failure);
    else if (!canReduce)
      result.notes.push_back("A later reduction failed: " + failure);
  }

  /// Why it will not do, or nothing. If it does, it becomes the result.
  std::string confirm(const Checkpoint& checkpoint) {
    const Slowdown slowdown = measureSlowdown(tools.measurer, checkpoint.text, idle, rounds);
    if (!bar.scaled(tuning::recheckShare).isPassedBy(slowdown))
      return "lost its slowdown when it was measured again";
    FullVerdict verdict = tools.measurer.judge(checkpoint.text);
    if (!verdict.isSlower)
      return "was not surely slower in a full comparison";
    if (!result.hotFunction.empty() && !isOnPath(result.hotFunction, verdict.causes))
      return "did not have " + result.hotFunction + " on its hot path";
    result.verdict = std::move(verdict);
    result.slowdown = slowdown;
    return "";
  }

  /// Goes back from the last in growing steps, since early ones cost the most to judge, and then
  /// bisects. The original is known to hold.
  std::size_t chooseCheckpoint(const std::vector<Checkpoint>& checkpoints) {
    std::size_t good = 0;
    std::size_t bad = checkpoints.size();
    Checkpoint chosen = checkpoints.front();
    for (std::size_t tried = 0; tried < tuning::mostVerdicts && good + 1 < bad; ++tried) {
      const std::size_t next =
          std::max(bad - std::min(bad, std::max<std::size_t>(tried * tried, 1)), (good + bad) / 2);
      begin(tried == 0 ? "judging the result" : "judging an earlier checkpoint");
      keep(checkpoints[next]);
      const std::string fault = confirm(checkpoints[next]);
      (fault.empty() ? good : bad) = next;
      if (fault.empty()) {
        chosen = {result.text, 0, result.slowdown};
      } else {
        result.notes.push_back(fmt::format("A smaller input, of {}, {}.",
                                           formatBytes(static_cast<double>(result.text.size())),
                                           fault));
        keep(chosen);
      }
    }
    if (good == 0)
      result.verdict = originalVerdict;
    return good;
  }

  Language language;
  const Tools& tools;
  std::string stage;
  FullVerdict originalVerdict;
  std::string idle;
  std::string startUpFailure;
  Bar bar;
  bool canReduce = true;
};

} // namespace

Result shrinkText(const std::string& original, Language language, double budgetSeconds,
                  const Tools& tools) {
  Stages stages(language, tools);
  const auto interrupt = [&](const std::exception& reason) {
    stages.result.ending = Ending::Interrupted;
    stages.result.verdict.reset();
    stages.result.notes.emplace_back(reason.what());
  };
  try {
    stages.run(original, budgetSeconds);
  } catch (const Interrupted& reason) {
    interrupt(reason);
  } catch (const Stopped& reason) {
    interrupt(reason);
  }
  return std::move(stages.result);
}

} // namespace irfarm::shrink
