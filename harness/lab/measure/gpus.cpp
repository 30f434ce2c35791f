#include "harness/lab/measure/gpus.h"

#include "harness/base/support/hash.h"
#include "harness/base/support/text.h"

#include <fmt/format.h>
#include <set>

namespace irfarm::measure {
namespace {

/// The GPUs' names, in CUDA's order, if CUDA_VISIBLE_DEVICES is set.
std::optional<std::vector<std::string>> listedGpus() {
  const char* listed = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!listed)
    return std::nullopt;
  std::vector<std::string> names;
  // CUDA stops at the first entry that names no device.
  for (const std::string_view entry : split(listed, ',')) {
    const std::string_view name = trim(entry);
    if (name.empty() || !(std::isdigit(static_cast<unsigned char>(name.front())) ||
                          name.starts_with("GPU-") || name.starts_with("MIG-")))
      break;
    names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> deviceFiles() {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/dev", ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("nvidia") && std::isdigit(static_cast<unsigned char>(name[6])))
      names.push_back(std::to_string(names.size()));
  }
  return names;
}

void describe(std::string_view probed, NodeShare& nodeShare) {
  const std::vector<std::string> listed = listedGpus().value_or(std::vector<std::string>());
  const std::vector<std::string_view> lines = split(probed, '\n');
  std::set<std::string_view> models;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::size_t ordinal = nodeShare.gpus.size();
    const std::size_t space = line.find(' ');
    nodeShare.gpus.push_back({ordinal < listed.size() ? listed[ordinal] : std::to_string(ordinal),
                              std::string(line.substr(0, space))});
    const std::size_t next = line.find(' ', space + 1);
    const auto capability =
        parseNumber<std::uint32_t>(line.substr(space + 1, next - space - 1)).value_or(0);
    nodeShare.oldestGpu = ordinal == 0 ? capability : std::min(nodeShare.oldestGpu, capability);
    models.insert(line.substr(next + 1));
  }
  model::Machine& machine = nodeShare.machine;
  machine.gpuDriver = lines.front();
  machine.gpu = validUtf8(fmt::format("{}", fmt::join(models, ", ")));
  machine.key = hashBytes(fmt::format("{}|{}", machine.key, machine.gpu));
}

} // namespace

std::string listOf(const std::vector<Gpu>& gpus, std::string Gpu::* member) {
  std::string list;
  for (const Gpu& gpu : gpus)
    list += (list.empty() ? "" : ",") + gpu.*member;
  return list;
}

void surveyGpus(Workspace& workspace, NodeShare& nodeShare) {
  Workspace::Runner& runner = workspace.runner(0);
  launcher::Launch probe = workspace.prepare({{launcher::installedLauncher(), "--gpus"}, "/"},
                                             {.cores = nodeShare.cores}, {});
  probe.outputFile = runner.folder / "gpus";
  if (const std::optional<StepFailure> problem = workspace.runUntimed(runner, probe)) {
    const std::string_view reason = trim(problem->failure.errorTail);
    nodeShare.whyNoCuda =
        reason.empty() ? "the probe " + problem->failure.message : std::string(reason);
    // A subject may bring a driver library of its own, as a container does.
    for (const std::string& name : listedGpus().value_or(deviceFiles()))
      nodeShare.gpus.push_back({name, name});
  } else {
    describe(readFile(probe.outputFile), nodeShare);
  }
  runner.clear();
}

} // namespace irfarm::measure
