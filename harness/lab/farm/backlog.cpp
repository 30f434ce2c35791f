#include "harness/lab/farm/backlog.h"
#include "harness/judge/totals.h"

#include <algorithm>

namespace irfarm::farm {

using namespace model;

namespace {

/// Quick pairs travel together in tasks of about this long: long enough that messages cost nothing,
/// and short enough that a kill loses little.
constexpr double taskSeconds = 0.2;

constexpr std::uint32_t secondStageRounds = 3;

} // namespace

Backlog::Backlog(const judge::Evidence& evidence, Setting setting)
    : evidence(evidence), setting(std::move(setting)), workloads(evidence.run().workloads.size()) {
  for (const Track track : tracksOf(evidence.run())) {
    queues[states[track].needs];
    noteWorkload(track);
  }
  planAll();
}

void Backlog::noteWorkload(Track track) {
  WorkloadState& workload = workloads[evidence.run().cases[track.caseIndex].workload];
  workload.hasSamples |= evidence.hasAny(track);
  workload.writesOutside |= evidence.writesOutside(track);
}

void Backlog::planWorkload(std::uint32_t workload) {
  const std::vector<Case>& cases = evidence.run().cases;
  const auto first = std::ranges::lower_bound(cases, workload, {}, &Case::workload) - cases.begin();
  for (auto each = states.lower_bound({.caseIndex = static_cast<std::uint32_t>(first)});
       each != states.end() && cases[each->first.caseIndex].workload == workload; ++each)
    plan(each->first);
}

Backlog::Needs Backlog::needsOf(Track track, const judge::Goal& goal) const {
  const Workload& workload = evidence.run().workloadOf(track);
  const WorkloadState& known = workloads[evidence.run().cases[track.caseIndex].workload];
  bool exclusive = evidence.writesOutside(track);
  if (!evidence.hasAny(track))
    exclusive = known.hasSamples
                    ? known.writesOutside
                    : workload.pairing == Pairing::Auto && !setting.seemsPrivate(track);
  return {goal.offersCores || goal.mode == Mode::Multicore ? setting.severalCores : workload.cores,
          workload.gpusOf(track.step), exclusive && workload.pairing != Pairing::Duet};
}

void Backlog::planAll() {
  for (const auto& [track, state] : states)
    plan(track);
  // A sum can be judged only when all its cases are at rest.
  if (isDone())
    for (const auto& [track, goal] : forSums = judge::goalsForSums(evidence))
      plan(track);
}

void Backlog::plan(Track track) {
  State& state = states.at(track);
  const Track compile{track.caseIndex, Step::Compile, track.head};
  const bool lacksArtifact =
      track.step == Step::Run && (evidence.rounds(compile) == 0 || evidence.failed(compile));
  if (state.roundsOut > 0)
    return;
  const Case& item = evidence.run().cases[track.caseIndex];
  WorkloadState& workload = workloads[item.workload];
  const bool isFirstPair =
      !workload.hasSamples && evidence.run().workloadOf(track).pairing == Pairing::Auto;
  state.goal =
      lacksArtifact || (isFirstPair && workload.first.value_or(track) != track)
          ? std::nullopt
          : judge::nextGoal(evidence, track, {setting.fitsTwice(track), setting.severalCores > 1});
  if (const auto asked = forSums.find(track);
      !state.goal && asked != forSums.end() && evidence.isBrief(track) && !evidence.failed(track) &&
      setting.fitsTwice(track) && evidence.rounds(track, asked->second.mode) < asked->second.rounds)
    state.goal = asked->second;
  if (!state.goal)
    return;
  if (isFirstPair)
    workload.first = track;
  Queue& queue = queues[state.needs = needsOf(track, *state.goal)];

  const std::uint32_t done = evidence.rounds(track);
  std::uint32_t end = state.goal->rounds;
  if (done < secondStageRounds)
    end = std::min(end, done == 0 ? 1 : secondStageRounds);
  state.stage = (done >= 1) + (done >= secondStageRounds) +
                (done >= evidence.run().workloadOf(track).minSamples);
  // Every file of a project gets each pair before any gets the next.
  if (evidence.isBrief(track) && done > 0 && state.goal->mode == Mode::Duet) {
    end = std::min(state.goal->rounds, evidence.rounds(track, Mode::Duet) + 1);
    state.stage = static_cast<int>(std::min(end, secondStageRounds));
  }
  state.order = orderOf(track, state);
  if (state.goal->offersCores) {
    queue[keyOf(track, 0, 1)] = state.roundsOut = 1;
    return;
  }
  for (std::uint32_t shard = 0; shard < (isFirstPair ? 1 : item.shards); ++shard)
    for (std::uint32_t round = 0, first = 0; round < end; ++round) {
      if (evidence.has(track, state.goal->mode, round, shard)) {
        first = round + 1;
      } else {
        ++queue[keyOf(track, shard, first)];
        ++state.roundsOut;
      }
    }
}

double Backlog::orderOf(Track track, const State& state) const {
  if (state.stage > 0)
    return -state.secondsPerPair.value_or(0);
  const std::vector<Case>& cases = evidence.run().cases;
  const Case& own = cases[track.caseIndex];
  const auto first = std::ranges::lower_bound(cases, own.workload, {}, &Case::workload);
  return own.size == 0 ? 0 : static_cast<double>(&own - &*first);
}

Backlog::Key Backlog::keyOf(Track track, std::uint32_t shard, std::uint32_t firstRound) const {
  const State& state = states.at(track);
  return {state.stage, state.order, track, shard, firstRound};
}

bool Backlog::hasQueued() const {
  return std::ranges::any_of(queues, [](const auto& each) { return !each.second.empty(); });
}

std::optional<measure::Task> Backlog::peek(std::optional<Shard> holds, Needs most) const {
  const Queue::value_type* next = nullptr;
  for (const auto& [needs, queue] : queues)
    if (needs.fitIn(most) && !queue.empty() && (!next || queue.begin()->first < next->first))
      next = &*queue.begin();
  if (!next)
    return std::nullopt;
  if (holds)
    for (auto each = states.lower_bound({.caseIndex = holds->caseIndex});
         each != states.end() && each->first.caseIndex == holds->caseIndex; ++each) {
      const Queue& queue = queues.at(each->second.needs);
      const auto held = queue.lower_bound(keyOf(each->first, holds->shard, 0));
      if (held != queue.end() && held->first.track == each->first &&
          held->first.shard == holds->shard && held->first.stage <= next->first.stage &&
          each->second.needs.fitIn(most)) {
        next = &*held;
        break;
      }
    }

  const auto& [key, rounds] = *next;
  const State& state = states.at(key.track);
  const double affordable = taskSeconds / state.secondsPerPair.value_or(taskSeconds);
  return measure::Task{.track = key.track,
                       .mode = state.goal->mode,
                       .shard = key.shard,
                       .firstRound = key.firstRound,
                       .rounds =
                           static_cast<std::uint32_t>(std::clamp<double>(affordable, 1, rounds)),
                       .offersCores = state.goal->offersCores,
                       .sharesFiles = evidence.mayShareFiles(key.track)};
}

void Backlog::take(const measure::Task& task) {
  Queue& queue = queues.at(states.at(task.track).needs);
  auto rest = queue.extract(keyOf(task.track, task.shard, task.firstRound));
  rest.key().firstRound += task.rounds;
  rest.mapped() -= task.rounds;
  if (rest.mapped() > 0)
    queue.insert(std::move(rest));
  ++inFlight;
}

void Backlog::finish(const measure::Task& task, std::optional<double> secondsPerPair) {
  State& state = states.at(task.track);
  --inFlight;
  state.roundsOut -= task.rounds;
  if (secondsPerPair)
    state.secondsPerPair = secondsPerPair;
  if (evidence.failed(task.track))
    dropAbandoned(task.track);
  else if (task.mode == Mode::Duet &&
           judge::chooseMethod(evidence.circumstances(task.track)).mode != Mode::Duet)
    dropQueued(task.track);
  const std::uint32_t workload = evidence.run().cases[task.track.caseIndex].workload;
  const bool wasFirstPair = !workloads[workload].hasSamples;
  noteWorkload(task.track);
  if (wasFirstPair)
    planWorkload(workload);
  plan(task.track);
  if (const Track run{task.track.caseIndex, Step::Run, task.track.head};
      task.track.step == Step::Compile && states.contains(run) && evidence.rounds(run) == 0)
    plan(run);
  // Before finishing, every case is asked again: series that appeared late have made the
  // significance level stricter, and scaling needs all sizes of a ladder.
  if (isDone())
    planAll();
}

void Backlog::dropAbandoned(Track failed) {
  const std::vector<Case>& cases = evidence.run().cases;
  const Case& own = cases[failed.caseIndex];
  for (auto each = states.lower_bound({.caseIndex = failed.caseIndex}); each != states.end();
       ++each) {
    const Track track = each->first;
    // A timeout also ends the larger sizes of a ladder, which come next.
    if (track.caseIndex != failed.caseIndex &&
        (cases[track.caseIndex].workload != own.workload || cases[track.caseIndex].size == 0))
      return;
    if (evidence.failed(track) || evidence.timeoutBelow(track))
      dropQueued(track);
  }
}

void Backlog::dropQueued(Track track) {
  State& state = states.at(track);
  Queue& queue = queues.at(state.needs);
  for (auto entry = queue.lower_bound(keyOf(track, 0, 0));
       entry != queue.end() && entry->first.track == track; entry = queue.erase(entry))
    state.roundsOut -= entry->second;
}

Backlog::Remaining Backlog::remaining() const {
  const Run& run = evidence.run();
  std::set<std::uint32_t> open;
  double seconds = 0;
  const Case* lastTimed = nullptr;
  double lastCost = 0;
  for (const auto& [track, state] : states) {
    const Case& item = run.cases[track.caseIndex];
    if (state.secondsPerPair) {
      lastTimed = &item;
      lastCost = *state.secondsPerPair;
    }
    if (state.roundsOut > 0 || !workloads[item.workload].hasSamples)
      open.insert(track.caseIndex);
    if (state.roundsOut == 0)
      continue;
    // A track not yet timed is taken to cost what the one before it did, in proportion to its size.
    const bool isLarger = lastTimed && lastTimed->workload == item.workload && lastTimed->size > 1;
    const double growth =
        isLarger ? static_cast<double>(item.size) / static_cast<double>(lastTimed->size) : 1;
    const std::uint32_t least =
        evidence.isBrief(track) ? 1 + stats::tuning::projectDuets : run.workloadOf(item).minSamples;
    const std::uint32_t left = std::max(
        state.goal->rounds - std::min(evidence.rounds(track, state.goal->mode), state.goal->rounds),
        least - std::min(evidence.rounds(track), least));
    seconds += lastCost * growth * left * item.shards;
  }
  Remaining remaining{.secondsLeft = seconds > 0 ? std::optional(seconds) : std::nullopt};
  for (std::uint32_t index = 0; index < run.cases.size(); ++index)
    if (!run.cases[index].startup) {
      ++remaining.cases;
      remaining.casesDone += !open.contains(index);
    }
  return remaining;
}

} // namespace irfarm::farm
