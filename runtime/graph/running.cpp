#include "runtime/graph/engine.h"

#include <algorithm>
#include <system_error>
#include <utility>

namespace irfarm::graph {
namespace {

thread_local bool runsTask = false;

/// Keeps the first failure.
template <typename Step>
void attempt(Command& command, Step step) {
  try {
    step();
  } catch (...) {
    if (!command.failure)
      command.failure = std::current_exception();
  }
}

} // namespace

/// The mutex is held for well under a microsecond, and waking a thread that slept on it costs its
/// holder more than that. Yielding, longer each time, lets the holder go on with a warm cache.
void Engine::Lock::contend() {
  constexpr int tries = 16;
  for (int count = 0; count < tries; ++count) {
    for (int turn = 0; turn <= count; ++turn)
      std::this_thread::yield();
    if (try_lock())
      return;
  }
  unique_lock::lock();
}

bool Engine::isInTask() { return runsTask; }

void Engine::refuseInTask() {
  if (runsTask)
    throw std::logic_error("a command may not wait for a graph");
}

Engine::~Engine() {
  drain();
  {
    Lock lock(*this);
    isStopping = true;
  }
  summons.notify_all();
  for (std::thread& worker : workers)
    worker.join();
}

void Engine::unblock(Command& command) {
  if (--command.blockers > 0)
    return;
  ready.push_back(command);
  ++readyCount;
}

void Engine::run(Command& command, Lock& lock) {
  if (command.ofReady.is_linked()) {
    command.ofReady.unlink();
    --readyCount;
  }
  QueueState& queue = *command.queue;
  if (queue.device && !command.failure)
    command.failure = queue.device->fault;
  bool mustConfirm = command.number - queue.confirmed >= options.window;
  ++running;
  summonWorkers();
  lock.unlock();
  runtime::Event latest = perform(command, mustConfirm);
  lock.lock();
  --running;
  if (queue.device)
    queue.latest = latest;
  finish(command);
}

/// Even a failed command orders its queue, since later ones rely on that.
runtime::Event Engine::perform(Command& command, bool mustConfirm) {
  runsTask = true;
  followMarks(command);
  if (command.work && !command.failure)
    attempt(command, [&] { command.work(Task(*this, command)); });
  QueueState& queue = *command.queue;
  runtime::Event latest{};
  if (queue.device) {
    // Only the queue's running command changes it.
    latest = queue.latest;
    attempt(command, [&] {
      latest = queue.device->device.record(queue.native);
      if (auto fault = mustConfirm ? confirm({&queue, command.number, latest}) : nullptr)
        std::rethrow_exception(fault);
    });
  }
  command.work = nullptr;
  command.buffers.clear();
  runsTask = false;
  return latest;
}

void Engine::followMarks(Command& command) {
  QueueState& queue = *command.queue;
  for (const Mark& mark : command.marks)
    attempt(command, [&] {
      if (mark.queue->device == queue.device)
        queue.device->device.wait(queue.native, mark.event);
      else if (std::exception_ptr fault = confirm(mark); fault && mark.carriesFailure)
        std::rethrow_exception(fault);
    });
  command.marks.clear();
}

std::exception_ptr Engine::confirm(const Mark& mark) {
  DeviceState& state = *mark.queue->device;
  std::scoped_lock turn(state.synchronizing);
  std::exception_ptr fault;
  try {
    state.device.synchronize(mark.event);
  } catch (...) {
    fault = std::current_exception();
  }
  Lock lock(*this);
  if (!state.fault)
    state.fault = fault;
  if (!state.fault)
    mark.queue->confirmed = std::max(mark.queue->confirmed, mark.number);
  if (!firstFailure)
    firstFailure = fault;
  return state.fault;
}

void Engine::finish(Command& command) {
  QueueState& queue = *command.queue;
  ++queue.finished;
  --unfinished;
  if (command.failure)
    noteFailure(command);
  queue.first = command.nextInQueue;
  if (queue.first)
    unblock(*queue.first);
  for (auto next = command.users.begin(); next != command.users.end();) {
    Edge& edge = *next++;
    inherit(*edge.user, queue, command.number, command.failure, edge.carriesFailure);
    unblock(*edge.user);
    if (edge.label.isEmpty())
      topology.erase(edge);
  }
  if (sleepers > 0 &&
      (command.isAwaited || queue.pending() == options.window / 2 || running + readyCount == 0))
    progress.notify_all();
  topology.finish(command);
  topology.retire();
}

void Engine::noteFailure(const Command& command) {
  if (!firstFailure)
    firstFailure = command.failure;
  auto& failures = command.queue->failures;
  if (!failures.empty()) {
    QueueState::Failures& latest = failures.rbegin()->second;
    if (latest.last + 1 == command.number && latest.cause == command.failure) {
      ++latest.last;
      return;
    }
  }
  failures[command.number] = {command.number, command.failure};
}

/// When nothing can run, a gate or a host accessor holds the queue, and only the submitter may be
/// able to end that. So the window gives way.
void Engine::throttle(QueueState& queue, Lock& lock) {
  if (queue.pending() < options.window || runsTask)
    return;
  while (queue.pending() > options.window / 2 && running + readyCount > 0)
    runOrSleep(queue.first, lock);
}

/// A waiter runs only what it needs itself: any other command might take long, or wait for it.
void Engine::await(Handle<Command> handle, Lock& lock) {
  for (Command* command = handle.get(); command && !command->isFinished; command = handle.get()) {
    command->isAwaited = true;
    runOrSleep(command->queueId == unordered ? command : command->queue->first, lock);
  }
}

void Engine::awaitPredecessors(Command& command, Lock& lock) {
  if (command.blockers == 1)
    return;
  std::vector<Handle<Command>> targets;
  for (const Edge& edge : command.edges)
    if (edge.target)
      targets.emplace_back(*edge.target);
  for (Handle<Command> target : targets)
    await(target, lock);
  while (command.blockers > 1)
    await(Handle(*command.queue->first), lock);
}

void Engine::runOrSleep(Command* wanted, Lock& lock) {
  if (wanted && wanted->ofReady.is_linked())
    return run(*wanted, lock);
  summonWorkers();
  if (workers.empty() && readyCount > 0)
    return run(ready.front(), lock);
  ++sleepers;
  progress.wait(lock);
  --sleepers;
}

void Engine::wait(const Event& event) {
  refuseInTask();
  std::optional<Mark> mark;
  std::exception_ptr failure;
  {
    Lock lock(*this);
    QueueState& queue = queueAt(event.queue);
    await(event.command, lock);
    failure = failureOf(queue, event.number);
    if (queue.device && event.number > queue.confirmed)
      mark = {&queue, queue.finished, queue.latest};
  }
  std::exception_ptr fault = mark ? confirm(*mark) : nullptr;
  if (mark && !fault) {
    // Another thread's drain may have settled it.
    Lock lock(*this);
    fault = failureOf(*mark->queue, event.number);
  }
  if (failure || fault)
    std::rethrow_exception(failure ? failure : fault);
}

std::exception_ptr Engine::drain() {
  std::vector<Mark> marks;
  std::uint64_t covered = 0;
  {
    Lock lock(*this);
    while (unfinished > 0)
      runOrSleep(ready.empty() ? nullptr : &ready.front(), lock);
    for (const auto& queue : queues)
      if (queue->device && queue->finished > queue->confirmed)
        marks.push_back({queue.get(), queue->finished, queue->latest});
    covered = submissions();
  }
  for (const Mark& mark : marks)
    confirm(mark);
  Lock lock(*this);
  if (submissions() == covered)
    settleFaults();
  return std::exchange(firstFailure, nullptr);
}

std::uint64_t Engine::submissions() const {
  std::uint64_t total = 0;
  for (const auto& queue : queues)
    total += queue->submitted;
  return total;
}

/// Makes each device's fault the failure of the commands that may have caused it, so that it
/// reaches only their dependents from now on. All work must have ended.
void Engine::settleFaults() {
  if (std::ranges::none_of(devices, [](const auto& device) { return device && device->fault; }))
    return;
  topology.forEachCommand([](Command& command) {
    const QueueState& queue = *command.queue;
    if (queue.device && command.number > queue.confirmed && !command.failure)
      command.failure = queue.device->fault;
  });
  for (const auto& queue : queues) {
    if (!queue->device || !queue->device->fault)
      continue;
    for (std::uint64_t number = queue->confirmed + 1; number <= queue->finished; ++number)
      if (!failureOf(*queue, number))
        queue->failures[number] = {number, queue->device->fault};
    queue->confirmed = queue->finished;
  }
  for (const auto& device : devices)
    if (device)
      device->fault = nullptr;
}

void Engine::summonWorkers() {
  for (; summoned < readyCount; ++summoned) {
    if (idle > 0) {
      --idle;
      ++tickets;
      summons.notify_one();
    } else if (!startWorker()) {
      // Without any thread of its own, the graph relies on those who wait.
      if (workers.empty() && sleepers > 0)
        progress.notify_all();
      return;
    }
  }
}

bool Engine::startWorker() {
  if (workers.size() == options.workers)
    return false;
  try {
    workers.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    return false;
  }
  return true;
}

void Engine::serve() {
  Lock lock(*this);
  while (true) {
    --summoned;
    while (!ready.empty())
      run(ready.front(), lock);
    ++idle;
    summons.wait(lock, [this] { return tickets > 0 || isStopping; });
    if (tickets == 0)
      return;
    --tickets;
  }
}

} // namespace irfarm::graph
