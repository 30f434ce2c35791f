#include "runtime/executor/timeline.h"

#include "runtime/executor/collectives.h"

#include <fmt/format.h>
#include <map>
#include <nlohmann/json.hpp>

namespace irfarm::runtime {
namespace {

/// A name comes from the source, and need not be UTF-8.
std::string jsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

double microseconds(Timeline::Clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

} // namespace

Timeline::Timeline(const module::ModuleT& module, bool keepsSpans)
    : module(module), keepsSpans(keepsSpans), kernels(module.kernels.size()),
      transfers(module.transfers.size()) {}

void Timeline::record(const Lane& lane, std::uint32_t number, Clock::time_point begin,
                      std::optional<double> deviceSeconds) {
  double duration = microseconds(Clock::now() - begin);
  std::scoped_lock lock(mutex);
  Total& total = (lane.kind ? transfers : kernels)[number];
  total.microseconds += deviceSeconds ? *deviceSeconds * 1e6 : duration;
  ++total.count;
  if (keepsSpans && spans.size() < maxSpans)
    spans.push_back({lane, number, microseconds(begin - origin), duration});
  else
    ++droppedSpans;
}

std::string_view Timeline::transferName(std::uint32_t number) const {
  return number < module.transfer_names.size() ? module.transfer_names[number] : std::string_view();
}

std::string Timeline::profile() const {
  auto table = [](const std::vector<Total>& totals, auto nameAt) {
    // The transfers of an inlined function share a name.
    std::map<std::string, Total> named;
    for (std::uint32_t number = 0; number < totals.size(); ++number) {
      if (totals[number].count == 0 || nameAt(number).empty())
        continue;
      Total& total = named[jsonString(nameAt(number))];
      total.microseconds += totals[number].microseconds;
      total.count += totals[number].count;
    }
    std::vector<std::string> rows;
    rows.reserve(named.size());
    for (const auto& [name, total] : named)
      rows.push_back(fmt::format("\n  {}: {:.3f}", name,
                                 total.microseconds / static_cast<double>(total.count)));
    return fmt::to_string(fmt::join(rows, ","));
  };
  std::scoped_lock lock(mutex);
  return fmt::format(
      "{{\"costs\": {{{}}},\n \"latencies\": {{{}}}}}\n",
      table(kernels, [&](std::uint32_t at) { return std::string_view(module.kernels[at]->name); }),
      table(transfers, [&](std::uint32_t at) { return transferName(at); }));
}

std::string Timeline::kernelReport(Device& device) const {
  std::scoped_lock lock(mutex);
  std::vector<std::string> rows;
  for (std::uint32_t number = 0; number < kernels.size(); ++number)
    if (const Total& total = kernels[number]; total.count > 0) {
      const KernelUsage usage = device.usageOf(number);
      rows.push_back(fmt::format(
          R"({{"name": {}, "launches": {}, "seconds": {:.9f}, "registers": {}, "local_bytes": {}}})",
          jsonString(module.kernels[number]->name), total.count, total.microseconds / 1e6,
          usage.registers, usage.localBytes));
    }
  return fmt::format("[\n  {}]\n", fmt::join(rows, ",\n  "));
}

std::string Timeline::trace() const {
  std::scoped_lock lock(mutex);
  std::map<Lane, std::size_t> threads;
  for (const Span& span : spans)
    threads.try_emplace(span.lane);

  std::vector<std::string> events;
  auto label = [&](std::string_view what, const Lane& lane, const std::string& name) {
    events.push_back(fmt::format(
        R"({{"ph": "M", "name": "{}_name", "pid": {}, "tid": {}, "args": {{"name": "{}"}}}})", what,
        lane.replica, threads.at(lane), name));
  };
  std::optional<unsigned> replica;
  std::size_t count = 0;
  for (auto& [lane, thread] : threads) {
    thread = ++count;
    if (replica != lane.replica)
      label("process", lane, fmt::format("replica {}", lane.replica));
    replica = lane.replica;
    label("thread", lane,
          lane.kind ? fmt::format("{} {}", nameOf(*lane.kind), lane.slot) : "compute");
  }
  for (const auto& [lane, number, begin, duration] : spans) {
    std::string_view category = lane.kind ? nameOf(*lane.kind) : "kernel";
    std::string_view name = lane.kind ? transferName(number) : module.kernels[number]->name;
    events.push_back(fmt::format(
        R"({{"ph": "X", "name": {}, "cat": "{}", "pid": {}, "tid": {}, "ts": {:.3f}, "dur": {:.3f}}})",
        jsonString(name.empty() ? category : name), category, lane.replica, threads.at(lane), begin,
        duration));
  }
  return fmt::format("{{\"traceEvents\": [\n  {}],\n \"otherData\": {{\"dropped_spans\": {}}}}}\n",
                     fmt::join(events, ",\n  "), droppedSpans);
}

} // namespace irfarm::runtime
