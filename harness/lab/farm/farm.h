#pragma once

// The *farm* is an MPI job. Rank 0 sends every rank the experiment, hands out tasks to those that
// have free cores, memory and GPUs, and writes what comes back to the journal. It asks the judge
// what each case still needs. A rank that dies or goes silent loses its task to another.

#include "harness/lab/farm/rank_pool.h"
#include "harness/store/store.h"

namespace irfarm::farm {

/// What a run may take over from the store.
enum class Reuse {
  Nothing,
  Unfinished, ///< It continues a run with the same experiment.
  Anything,   ///< As above, and a finished one is returned as it is.
};

struct Measured {
  model::Run run; ///< Not complete if the job must stop.
  bool isPublished = true;
};

/// The whole job, as rank 0 commands it. It either builds or measures, so that no build disturbs
/// a sample. Once the job must stop, whatever is asked of it throws Stopped.
class Farm {
public:
  /// Waits for the ranks. `selection` bounds all that the job will measure.
  Farm(suite::Suite suite, plan::Selection selection, const fs::path& storeFolder,
       RankPool& rankPool, Progress& progress, bool explains);

  const suite::Suite& suite() const { return content; }
  const plan::Selection& selection() const { return bounds; }
  const store::Store& store() const { return results; }
  /// How many samples can be taken at once.
  std::size_t width() const;
  void say(const std::string& text) { progress.say(text); }

  /// Throws InputError if the suite has no `[build]`.
  git::Repository& repository();
  /// The `buildKey` that a subject made of that commit has.
  std::string keyOf(const git::Commit& commit);
  /// Builds those that the cache lacks. They stay there at least until the next call.
  std::vector<plan::Install> build(const std::vector<git::Revision>& revisions);
  /// Whether they share one incremental folder.
  bool buildsInTurn() { return builder().isIncremental(); }
  /// The builds that this job has started.
  std::size_t buildCount() const { return buildsStarted; }
  /// Of one that the last call of `build` built.
  plan::Install copyOf(const plan::Install& original);

  Measured measure(plan::ExperimentSpec spec, Reuse reuse);
  /// As above, but throws Stopped rather than return a run that is unfinished or unpublished.
  model::Run measureWhole(plan::ExperimentSpec spec, Reuse reuse);

  /// Makes the ranks ready for the suite's `[hunt]`, with these subjects or revisions.
  plan::Experiment prepareHunt(plan::ExperimentSpec spec);
  /// Gives each free rank what `next` has, until it has nothing. Returns why it had to stop before
  /// that, if it did.
  std::optional<std::string> hunt(const std::function<std::optional<probe::Assignment>()>& next,
                                  const std::function<void(const probe::Report&)>& take);

private:
  void setUpRanks(bool wantsGpus);
  build::Builder& builder();
  /// Holds their places, and returns what is to be built.
  std::vector<build::Order> reserve(const std::vector<git::Revision>& revisions);
  void buildAlike(const std::vector<git::Revision>& revisions);
  store::OpenRun open(model::Run& experiment, Reuse reuse);

  suite::Suite content;
  plan::Selection bounds;
  fs::path storeFolder;
  store::Store results;
  RankPool& rankPool;
  Progress& progress;
  std::vector<measure::NodeShare> ranks;
  std::optional<git::Repository> ownRepository;
  std::optional<build::Builder> ownBuilder;
  std::map<std::string, build::Slot> held;       ///< By commit.
  std::map<std::string, build::Outcome> unbuilt; ///< By key. The cache keeps no failures.
  std::size_t buildsStarted = 0;
  bool hasSurveyedGpus = false;
  bool explains; ///< Otherwise it takes no profiles, whatever an experiment asks.
};

/// A revision at its place in the cache, whether or not it has been built.
plan::Install installOf(const git::Revision& revision, const build::Slot& slot);

} // namespace irfarm::farm
