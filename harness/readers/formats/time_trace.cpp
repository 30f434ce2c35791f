#include "harness/base/support/json_input.h"
#include "harness/readers/report_builder.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace irfarm::readers::time_trace {
namespace {

constexpr std::string_view totalPrefix = "Total ";
constexpr double secondsPerMicrosecond = 1e-6;

struct Event {
  std::string name;
  double process = 0;
  double thread = 0;
  std::optional<double> start; ///< Microseconds, like `duration`.
  double duration = 0;
};

/// Complete events, and pairs of begin and end events, which clang writes for included files.
std::vector<Event> readEvents(const JsonValue& list) {
  std::vector<Event> events;
  std::map<std::tuple<double, double, std::string>, std::vector<Event>> open;
  for (const JsonValue& entry : list.items()) {
    const std::string kind = entry["ph"].text().value_or("");
    if (kind != "X" && kind != "B" && kind != "E" && kind != "b" && kind != "e")
      continue;
    const auto id = [&](std::string_view key) {
      return entry[key].isNumber() ? *entry[key].number() : 0;
    };
    Event event{entry["name"].text().value_or(""), id("pid"), id("tid"), entry["ts"].number()};
    if (kind == "X") {
      event.duration = entry["dur"].duration().value_or(0);
      events.push_back(std::move(event));
      continue;
    }
    if (!event.start)
      entry["ts"].reject("a time");
    // Synchronous pairs nest on their thread, and their end needs no name.
    const bool isAsync = kind == "b" || kind == "e";
    std::vector<Event>& stack = open[{event.process, event.thread, isAsync ? event.name : ""}];
    if (kind == "B" || kind == "b") {
      stack.push_back(std::move(event));
    } else if (!stack.empty()) {
      stack.back().duration = std::max(*event.start - *stack.back().start, 0.0);
      events.push_back(std::move(stack.back()));
      stack.pop_back();
    }
  }
  std::erase_if(events, [](const Event& event) { return event.name.empty(); });
  return events;
}

bool isTotal(const Event& event) {
  return event.name.starts_with(totalPrefix) && event.name.size() > totalPrefix.size();
}

/// Shortens each event to the part that no earlier one of its name and thread covers.
void removeOverlap(std::vector<Event>& events) {
  std::ranges::sort(events, {}, &Event::start);
  std::map<std::tuple<double, double, std::string>, double> coveredUntil;
  for (Event& event : events) {
    if (!event.start)
      continue;
    const double end = *event.start + event.duration;
    double& covered =
        coveredUntil.try_emplace({event.process, event.thread, event.name}, *event.start)
            .first->second;
    if (covered > *event.start)
      event.duration = std::max(end - covered, 0.0);
    covered = std::max(covered, end);
  }
}

Report parse(std::string_view json) {
  const JsonDocument document(json);
  const JsonValue root = document.root();
  const JsonValue list = root.isArray() ? root : root["traceEvents"];
  if (!list.isArray())
    list.reject("an array of trace events");
  std::vector<Event> events = readEvents(list);

  // LLVM's totals count a nested repeat once, and include events too short to be listed.
  if (std::ranges::any_of(events, isTotal)) {
    std::erase_if(events, [](const Event& event) { return !isTotal(event); });
    for (Event& event : events)
      event.name.erase(0, totalPrefix.size());
  } else {
    removeOverlap(events);
  }
  if (events.empty())
    throw InputError("the trace has no event with a name and a duration");

  ReportBuilder builder;
  for (const Event& event : events)
    builder.add(Phase{.name = event.name, .wallSeconds = event.duration * secondsPerMicrosecond});
  return std::move(builder).finish();
}

} // namespace

Reader reader() {
  return {.name = "time-trace",
          .source = Source::MetricsFileOrBesideOutput,
          .parse = parse,
          .hasOnlyWallTimers = true};
}

} // namespace irfarm::readers::time_trace
