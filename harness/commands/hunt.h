#pragma once

#include "harness/commands/commands.h"
#include "harness/inquire/hunt/search.h"

namespace irfarm::farm {
class Farm;
} // namespace irfarm::farm

namespace irfarm::commands {

struct HuntOptions : JobOptions {
  HuntOptions() { isHunt = true; }

  hunt::Settings settings;
  std::vector<std::string> revisions;
  std::string cluster;
  std::string format = "text";
  std::string output;
};
int huntCommand(const HuntOptions& options, const std::vector<GivenOption>& given);

/// Throws InputError unless `spec` gives one subject or two.
hunt::Hunt huntOn(farm::Farm& farm, const plan::ExperimentSpec& spec,
                  const hunt::Settings& settings);

/// If `name` is a finding of a stored hunt between those two, measures it as a workload.
void measureFinding(const gate::Question& question, const std::string& name);

} // namespace irfarm::commands
