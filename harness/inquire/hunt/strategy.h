#pragma once

#include "harness/base/support/random.h"
#include "harness/define/generate/shapes/shape.h"
#include "harness/inquire/hunt/hunt.h"

namespace irfarm::hunt {

/// Chooses what to try next. It favours passes that did something on shapes with the same words,
/// and shapes near those that gave findings. The same seed and reports give the same choices.
class Strategy {
public:
  /// `hunt` must outlive it, and may grow. `earlier` is what the hunt before it tried.
  Strategy(const Hunt& hunt, std::span<const Trial> earlier);

  /// Without its time, command and cores.
  probe::Assignment next();

private:
  struct Record {
    double tries = 0;
    double reward = 0;
    double repeats = 0; ///< Of causes that were known.
  };
  /// A shape on which a pass took time.
  struct Lead {
    generate::Shape shape;
    std::string pass;
    double promise = 0;
  };

  void learn(const Trial& trial);
  void catchUp();
  double weightOf(const std::string& pass, const generate::Shape& shape);
  std::size_t draw(const std::vector<double>& weights);
  probe::Assignment search();

  const Hunt& hunt;
  Random random;
  std::vector<probe::Assignment> rechecks;
  std::size_t trialsSeen = 0;
  std::size_t lastFound = 0;           ///< Among the trials.
  std::vector<std::string> structures; ///< For the next new shapes, so that all get their turn.
  std::size_t entriesSeen = 0;
  std::map<std::string, Record> ofPass;
  std::map<std::string, Record> ofWord;
  std::map<std::string, std::vector<generate::Shape>> foundOn; ///< By pass.
  std::map<std::pair<std::string, std::string>, Record> ofPassAndWord;
  std::map<std::string, std::set<std::string>> tried; ///< The passes, by shape.
  std::vector<Lead> leads;
};

} // namespace irfarm::hunt
