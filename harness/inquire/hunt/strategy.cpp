#include "harness/inquire/hunt/strategy.h"

#include "harness/inquire/hunt/random_shapes.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace irfarm::hunt {
namespace {

using probe::Outcome;

/// So many passes share the cost of sizing one shape.
constexpr std::size_t batchSize = 20;
/// What a pass is taken to be worth before it is tried.
constexpr double priorReward = 0.25;
constexpr double freshShare = 0.45;
constexpr double mutatedShare = 0.25;

double rewardOf(const Trial& trial) {
  switch (trial.outcome) {
  case Outcome::Found:
    return 1;
  case Outcome::Linear:
  case Outcome::Known:
    return 0.4;
  case Outcome::Active:
    return 0.15 + (trial.load / 4);
  case Outcome::Quiet:
    return std::max(trial.load - 0.2, 0.0) / 2;
  default:
    return 0;
  }
}

} // namespace

Strategy::Strategy(const Hunt& hunt, std::span<const Trial> earlier)
    : hunt(hunt), random(Random(hunt.header.seed).fork(hunt.trials.size() + earlier.size())) {
  for (const Trial& trial : earlier)
    learn(trial);
  for (const Entry& entry : std::views::reverse(hunt.entries))
    if (entry.status == Status::Unchecked && !hunt.rechecked.contains(entry.name()) &&
        std::ranges::count(hunt.header.passes, entry.pass) > 0)
      rechecks.push_back(
          {.shape = entry.shape, .passes = {entry.pass}, .knownSize = entry.top().size});
}

void Strategy::learn(const Trial& trial) {
  const generate::Shape shape = generate::parseShape(trial.shape);
  const auto add = [&](Record& record) {
    // A refusal is mostly one of every shape.
    record.tries += trial.outcome <= Outcome::Broke ? 2 : 1;
    record.reward += rewardOf(trial);
    record.repeats += trial.outcome == Outcome::Known ? 1 : 0;
  };
  add(ofPass[trial.pass]);
  for (const std::string& word : shape.words) {
    add(ofPassAndWord[{trial.pass, word}]);
    add(ofWord[word]);
  }
  if (trial.outcome == Outcome::Linear)
    leads.push_back({shape, trial.pass, 0.1});
}

void Strategy::catchUp() {
  for (; trialsSeen < hunt.trials.size(); ++trialsSeen) {
    const Trial& trial = hunt.trials[trialsSeen];
    learn(trial);
    tried[trial.shape].insert(trial.pass);
    if (trial.outcome == Outcome::Found)
      lastFound = trialsSeen;
  }
  for (; entriesSeen < hunt.entries.size(); ++entriesSeen) {
    const Entry& entry = hunt.entries[entriesSeen];
    leads.push_back({generate::parseShape(entry.shape), entry.pass, 1});
    foundOn[entry.pass].push_back(leads.back().shape);
  }
}

double Strategy::weightOf(const std::string& pass, const generate::Shape& shape) {
  const Record& own = ofPass[pass];
  const double usual = (own.reward + priorReward) / (own.tries + 1);
  double sum = 0;
  double repeats = 0;
  for (const std::string& word : shape.words) {
    const auto found = ofPassAndWord.find({pass, word});
    const Record record = found == ofPassAndWord.end() ? Record() : found->second;
    sum += (record.reward + usual) / (record.tries + 1);
    repeats += record.repeats / (record.tries + 1);
  }
  const auto count = static_cast<double>(shape.words.size());
  const bool holdsKnown = std::ranges::any_of(foundOn[pass], [&](const generate::Shape& known) {
    return std::ranges::all_of(known.words, [&](const std::string& word) {
      return std::ranges::count(shape.words, word) > 0;
    });
  });
  // Meeting a known cause again costs as much as twenty quiet screenings.
  return std::pow(sum / count, 2) * std::exp(-4 * repeats / count) /
         (1 + (own.repeats * (1 + (own.repeats / 2)))) / (holdsKnown ? 50 : 1);
}

std::size_t Strategy::draw(const std::vector<double>& weights) {
  double left = random.unit() * std::reduce(weights.begin(), weights.end());
  std::size_t place = 0;
  for (; place + 1 < weights.size() && left >= weights[place]; ++place)
    left -= weights[place];
  return place;
}

probe::Assignment Strategy::search() {
  generate::Shape shape;
  std::string favourite;
  if (const double choice = random.unit(); leads.empty() || choice < freshShare) {
    if (structures.empty())
      structures = shuffledStructures(hunt.header.language, random);
    shape = randomShape(hunt.header.language, structures.back(), random);
    structures.pop_back();
  } else {
    std::vector<double> promises(leads.size());
    std::ranges::transform(leads, promises.begin(), &Lead::promise);
    Lead& lead = leads[draw(promises)];
    lead.promise /= 2;
    favourite = lead.pass;
    shape = choice < freshShare + mutatedShare ? mutated(lead.shape, random) : lead.shape;
  }
  probe::Assignment assignment{shape.text()};
  // Some words bring out one cause under many passes.
  double repeatShare = 0;
  for (const std::string& word : shape.words)
    repeatShare = std::max(repeatShare, ofWord[word].repeats / (ofWord[word].tries + 20));
  if (hunt.refusedShapes.contains(assignment.shape) || random.unit() > std::exp(-3 * repeatShare))
    return assignment;
  // Once findings dry up, those that are left grow slowly at first.
  if (random.unit() < std::min(0.5, (static_cast<double>(trialsSeen - lastFound) - 300) / 500))
    assignment.scale = 4;
  std::set<std::string>& done = tried[assignment.shape];
  std::vector<std::string> open;
  std::vector<double> weights;
  for (const std::string& pass : hunt.header.passes)
    if (!done.contains(pass)) {
      open.push_back(pass);
      weights.push_back(weightOf(pass, shape) * (pass == favourite ? 20 : 1));
    }
  // Of a few passes too, those that keep doing nothing are mostly left out.
  const std::size_t most =
      std::min(batchSize, std::max<std::size_t>(hunt.header.passes.size() / 2, 4));
  while (!open.empty() && assignment.passes.size() < most) {
    const auto place = static_cast<std::ptrdiff_t>(draw(weights));
    done.insert(assignment.passes.emplace_back(open[place]));
    open.erase(open.begin() + place);
    weights.erase(weights.begin() + place);
  }
  return assignment;
}

probe::Assignment Strategy::next() {
  catchUp();
  probe::Assignment assignment;
  if (!rechecks.empty()) {
    assignment = std::move(rechecks.back());
    rechecks.pop_back();
  }
  while (assignment.passes.empty())
    assignment = search();
  for (const Entry& entry : hunt.entries)
    if (entry.status != Status::Mended)
      assignment.known.emplace_back(entry);
  assignment.allPasses = hunt.header.passes;
  for (const probe::Breakage& breakage : hunt.breakages)
    assignment.brokenPasses.insert(breakage.pass);
  return assignment;
}

} // namespace irfarm::hunt
