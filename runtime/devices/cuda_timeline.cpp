#include "runtime/devices/cuda_timeline.h"

#include <algorithm>

namespace irfarm::runtime::cuda {

Timeline::~Timeline() {
  queues.clear();
  gpu.cleanUp([&] {
    for (const std::vector<Event>& events : spare)
      for (Event event : events)
        gpu.driver.cuEventDestroy.attempt(event);
  });
}

std::uint32_t Timeline::addQueue() {
  std::scoped_lock lock(mutex);
  queues.emplace_back();
  return static_cast<std::uint32_t>(queues.size() - 1);
}

std::uint32_t Timeline::queueCount() {
  std::scoped_lock lock(mutex);
  return static_cast<std::uint32_t>(queues.size());
}

Shared<Event> Timeline::takeEvent(bool timed) {
  Event event = nullptr;
  if (std::scoped_lock lock(spareMutex); !spare[timed].empty()) {
    event = spare[timed].back();
    spare[timed].pop_back();
  }
  if (!event)
    gpu.driver.cuEventCreate(&event, eventBlockingSync | (timed ? 0 : eventDisableTiming));
  // Recording it again does not disturb a stream that was told to wait for it.
  return {event, [this, timed](Event used) {
            std::scoped_lock lock(spareMutex);
            spare[timed].push_back(used);
          }};
}

void Timeline::append(std::uint32_t queue, Step step) {
  std::scoped_lock lock(mutex);
  queues[queue].steps.push_back(std::move(step));
}

Mark Timeline::end(std::uint32_t queue) {
  std::scoped_lock lock(mutex);
  return {queue, queues[queue].retired + queues[queue].steps.size()};
}

double Timeline::kernelSeconds(std::uint32_t queue) {
  std::scoped_lock lock(mutex);
  return queues[queue].seconds;
}

Shared<Event> Timeline::eventAt(Mark mark) {
  std::scoped_lock lock(mutex);
  const History& history = queues.at(mark.queue);
  if (mark.count <= history.retired)
    return nullptr;
  return history.steps.at(mark.count - history.retired - 1).end;
}

bool Timeline::poll(std::uint32_t queue) {
  std::scoped_lock lock(mutex);
  const History& history = queues[queue];
  while (!history.steps.empty()) {
    Result result = gpu.driver.cuEventQuery.attempt(history.steps.front().end.get());
    if (result == Result::NotReady)
      return false;
    gpu.driver.check(result, "cuEventQuery");
    retire({queue, history.retired + 1});
  }
  return true;
}

void Timeline::pollAll() {
  for (std::uint32_t queue = queueCount(); queue-- > 0;)
    poll(queue);
}

void Timeline::finish(Mark mark) {
  if (Shared<Event> event = eventAt(mark)) {
    gpu.driver.cuEventSynchronize(event.get());
    std::scoped_lock lock(mutex);
    retire(mark);
  }
}

void Timeline::finishAll() {
  for (std::uint32_t queue = queueCount(); queue-- > 0;)
    finish(end(queue));
}

bool Timeline::Failure::coveredBy(Mark mark) const {
  auto first = firstMarks.find(mark.queue);
  return first != firstMarks.end() && first->second <= mark.count;
}

void Timeline::retire(Mark mark) {
  // What a step awaited is retired first, so that its faults are known, and pass on to this queue.
  for (std::vector<Mark> goals{mark}; !goals.empty();) {
    std::uint32_t queue = goals.back().queue;
    History& history = queues[queue];
    if (history.retired >= goals.back().count) {
      goals.pop_back();
      continue;
    }
    const Step& step = history.steps.front();
    if (queues[step.awaited.queue].retired < step.awaited.count) {
      goals.push_back(step.awaited);
      continue;
    }
    if (step.kernel) {
      float milliseconds = 0;
      gpu.driver.cuEventElapsedTime(&milliseconds, step.start.get(), step.end.get());
      history.seconds += 1e-3 * milliseconds;
      if (*step.fault != module::Fault::None)
        failures.push_back({*step.fault, step.kernel, step.label, {{queue, history.retired + 1}}});
    } else if (step.awaited.count > 0) {
      for (Failure& failure : failures)
        if (failure.coveredBy(step.awaited))
          failure.firstMarks.try_emplace(queue, history.retired + 1);
    }
    history.steps.pop_front();
    ++history.retired;
  }
}

void Timeline::throwFault(Mark mark) {
  std::scoped_lock lock(mutex);
  auto found = std::ranges::find_if(failures, [&](const Failure& f) { return f.coveredBy(mark); });
  if (found == failures.end())
    return;
  Failure failure = std::move(*found);
  failures.erase(found);
  throwIfFaulted(failure.fault, *failure.kernel, failure.label);
}

std::string_view Timeline::suspect(std::uint32_t queue) {
  std::scoped_lock lock(mutex);
  for (const Step& step : queues[queue].steps)
    if (step.kernel)
      return step.label;
  return {};
}

} // namespace irfarm::runtime::cuda
