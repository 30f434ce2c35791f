#include "harness/lab/farm/messages.h"

#include "harness/model/binary.h"

namespace cereal {

IRFARM_MEMBERS(suite::Value, items, isList, isTemplate)
IRFARM_MEMBERS(suite::Measure, metric, threshold, minSamples, maxSamples, timeout, memory, pairing,
               memoryThreshold, judgesMemory, isMinSamplesChosen)
IRFARM_MEMBERS(suite::Call, function, inputs, expected, rtol, atol)
IRFARM_MEMBERS(suite::InputFile, name, path, args, folder, precompiledHeader, call)
IRFARM_MEMBERS(suite::Procedure, measure, generator, generate, seed, params, suffix, prepare, check,
               keepsWorkdir, counters, phases, warmup, replicas)
IRFARM_MEMBERS(suite::Build, repo, command, timeout, cache, cacheBytes, isIncremental, env,
               toolchain, inputs, fetches)
IRFARM_MEMBERS(plan::StepCommands, measured, requiresOutput, makesArtifact, outputIsArtifact,
               addsCounters, forEachArgument, forEachResult, listsFunctions, isRequired,
               listsKernels)
IRFARM_MEMBERS(plan::SubjectSettings, vars, env, prefix)
IRFARM_MEMBERS(plan::Experiment, run, folder, subjects, procedures, files, commands, needsCuda,
               notes)
IRFARM_MEMBERS(measure::Gpu, name, id)
IRFARM_MEMBERS(measure::NodeShare, machine, cores, physicalCores, quota, gpus, memory, instruments,
               whyNoCuda, oldestGpu)
IRFARM_MEMBERS(measure::Task, id, track, mode, shard, firstRound, rounds, offersCores, sharesFiles,
               cores, gpus, programs, runStarted, profileHertz, timesKernels)
IRFARM_MEMBERS(measure::TaskResult, samples, binaries, foundCoresTaken, seconds, fault, profiles)
IRFARM_MEMBERS(judge::KernelUsage, registers, localBytes)
IRFARM_MEMBERS(judge::Cause, function, path, base, head, share, exponent, usage)
IRFARM_MEMBERS(probe::Point, size, seconds, idle)
IRFARM_MEMBERS(probe::Finding, pass, shape, curve, bytes, exponent, ratio, isSlower, causes)
IRFARM_MEMBERS(probe::Signature, pass, shape, functions, isSlower)
IRFARM_MEMBERS(probe::Breakage, pass, shape, size, what, log)
IRFARM_MEMBERS(probe::Screening, pass, outcome, load, seconds, refusal, wasCompared, baseRefusal)
IRFARM_MEMBERS(probe::Assignment, shape, passes, scale, knownSize, known, broken, all, left, hang,
               command, cores)
IRFARM_MEMBERS(probe::Report, shape, isRecheck, refusal, screenings, findings, breakages, fault)
IRFARM_MEMBERS(build::Order, key, commit, cores, generation, environment)
IRFARM_MEMBERS(build::Outcome, error, log, wasCached)
IRFARM_MEMBERS(farm::Setup, variables, folder, build, wantsGpus)
IRFARM_MEMBERS(farm::Hello, nodeShare, error, process)
IRFARM_MEMBERS(farm::Built, outcome, fault)
template <class Archive>
void serialize(Archive&, irfarm::farm::Stop&) {}
template <class Archive>
void serialize(Archive&, irfarm::farm::Bye&) {}

} // namespace cereal

namespace irfarm::farm {
namespace {

/// Ranks on two hosts may be of two installations.
constexpr std::string_view versionMark = "irfarm " IRFARM_VERSION "\n";

} // namespace

std::string pack(const Message& message) { return std::string(versionMark) + toBytes(message); }

Message unpack(const std::string& bytes) {
  if (!bytes.starts_with(versionMark))
    throw std::runtime_error("the ranks run different versions of irfarm");
  return fromBytes<Message>(bytes.substr(versionMark.size()));
}

} // namespace irfarm::farm
