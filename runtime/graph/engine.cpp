#include "runtime/graph/engine.h"

#include <algorithm>
#include <fmt/core.h>

namespace irfarm::graph {
namespace {

template <typename Id>
std::size_t indexOf(Id id) {
  return static_cast<std::size_t>(id);
}

} // namespace

Engine::Engine(const Options& options) : options(options), topology(options.legacyCleanup) {
  if (options.window == 0)
    throw std::invalid_argument("the window is 0, and must be at least 1");
  devices.emplace_back();
  queues.push_back(std::make_unique<QueueState>());
}

QueueState& Engine::queueAt(QueueId queue) {
  if (indexOf(queue) >= queues.size())
    throw std::out_of_range(fmt::format("the graph has no queue {}", indexOf(queue)));
  return *queues[indexOf(queue)];
}

DeviceState& Engine::deviceAt(DeviceId device) {
  if (device == host || indexOf(device) >= devices.size())
    throw std::out_of_range(fmt::format("the graph has no device {}", indexOf(device)));
  return *devices[indexOf(device)];
}

DeviceId Engine::addDevice(runtime::Device& device) {
  auto state = std::make_unique<DeviceState>(device);
  state->moves.device = state.get();
  state->moves.native = device.createQueue();
  Lock lock(*this);
  devices.push_back(std::move(state));
  return static_cast<DeviceId>(devices.size() - 1);
}

QueueId Engine::createQueue(DeviceId device) {
  auto state = std::make_unique<QueueState>();
  Lock lock(*this);
  state->place = device;
  if (device != host) {
    state->device = &deviceAt(device);
    state->native = state->device->device.createQueue();
  }
  queues.push_back(std::move(state));
  return static_cast<QueueId>(queues.size() - 1);
}

Handle<Record> Engine::createBuffer(std::size_t bytes, std::optional<DeviceId> home,
                                    std::uint8_t* adopted) {
  Lock lock(*this);
  Record& record = topology.createRecord(bytes, adopted);
  try {
    if (home)
      allocate(record, *home);
  } catch (...) {
    topology.destroy(record);
    throw;
  }
  return Handle(record);
}

void Engine::allocate(Record& record, DeviceId place) {
  bool needsHost = place == host;
  std::vector<runtime::BufferRef>& allocations = record.allocations;
  std::size_t index = indexOf(place);
  if (!needsHost && (index >= allocations.size() || !allocations[index])) {
    // The bytes of a second device pass through the host.
    if (!allocations.empty())
      allocate(record, host);
    runtime::BufferRef allocation = deviceAt(place).device.allocate(record.size);
    allocations.resize(std::max(allocations.size(), index + 1));
    allocations[index] = std::move(allocation);
  }
  if (needsHost && !record.hostBytes) {
    record.ownBytes = std::make_unique_for_overwrite<std::uint8_t[]>(record.size);
    record.hostBytes = record.ownBytes.get();
  }
}

void Engine::dropBuffer(Record& record) {
  Lock lock(*this);
  if (record.hostBytes && !record.ownBytes) {
    // As a writer it also waits for those that still read the adopted memory.
    Command& writeBack = add(unordered, {{Handle(record), {0, record.size}, Mode::ReadWrite}}, {});
    record.isDropped = true;
    if (isInTask())
      return unblock(writeBack);
    awaitPredecessors(writeBack, lock);
    run(writeBack, lock);
  } else if (record.uses > 0) {
    record.isDropped = true;
  } else {
    topology.destroy(record);
    topology.retire();
  }
}

Event Engine::submit(QueueId queue, List<Accessor> accessors, Work& work, Runner runner,
                     List<Event> after) {
  if (runner == Runner::Caller)
    refuseInTask();
  if (queue == unordered)
    throw std::out_of_range("the graph has no queue 0");
  Lock lock(*this);
  throttle(queueAt(queue), lock);
  Command& command = add(queue, accessors, after);
  command.work.swap(work);
  Event event = eventOf(command);
  if (runner == Runner::Caller) {
    awaitPredecessors(command, lock);
    run(command, lock);
    if (std::exception_ptr failure = failureOf(queueAt(queue), event.number))
      std::rethrow_exception(failure);
  } else if (runner == Runner::Any && command.blockers == 1 && !isInTask()) {
    run(command, lock);
  } else {
    unblock(command);
  }
  return event;
}

Event Engine::createGate() {
  Lock lock(*this);
  return eventOf(add(unordered, {}, {}));
}

std::pair<Event, std::span<std::uint8_t>> Engine::lend(const Accessor& accessor) {
  refuseInTask();
  Lock lock(*this);
  Command& command = add(unordered, {accessor}, {});
  awaitPredecessors(command, lock);
  summonWorkers();
  lock.unlock();
  followMarks(command);
  lock.lock();
  if (std::exception_ptr failure = command.failure) {
    finish(command);
    std::rethrow_exception(failure);
  }
  return {eventOf(command), command.operands.front().bytes};
}

void Engine::open(const Event& event, std::exception_ptr cause) {
  Lock lock(*this);
  Command& command = *event.command.get();
  command.failure = std::move(cause);
  finish(command);
}

/// Does all that can throw, before the graph changes.
void Engine::bind(Command& command, List<Accessor> accessors, DeviceId place) {
  for (const auto& [buffer, range, mode] : accessors) {
    Record* record = buffer.get();
    if (!record || record->isDropped)
      throw std::invalid_argument("an accessor's buffer does not exist any more");
    allocate(*record, place);
    if (place == host) {
      command.operands.push_back(
          {record, range, mode, {record->hostBytes + range.begin, range.size()}});
      continue;
    }
    command.operands.push_back({record, range, mode});
    const runtime::BufferRef& whole = record->allocations[indexOf(place)];
    command.buffers.push_back(range.size() == record->size ? whole
                                                           : deviceAt(place).device.window(
                                                                 whole, range.begin, range.size()));
  }
}

/// The caller holds the command's last blocker.
Command& Engine::add(QueueId queue, List<Accessor> accessors, List<Event> after) {
  DeviceId place = queueAt(queue).place;
  for (const Event& event : after)
    queueAt(event.queue);
  Command& command = topology.createCommand();
  try {
    bind(command, accessors, place);
  } catch (...) {
    command.operands.clear();
    command.buffers.clear();
    topology.finish(command);
    topology.retire();
    throw;
  }
  enqueue(command, queue);
  for (const Event& event : after) {
    QueueState& other = queueAt(event.queue);
    if (Command* target = event.command.get(); target && !target->isFinished)
      topology.link(command, target, nullptr, true);
    else
      inherit(command, other, event.number, failureOf(other, event.number), true);
  }
  std::vector<Move> moves;
  topology.connect(command, place, moves);
  for (const Move& move : moves) {
    enqueue(*move.command, unordered);
    move.command->work = workOf(move);
    countBlockers(*move.command);
    unblock(*move.command);
  }
  countBlockers(command);
  topology.retire();
  return command;
}

void Engine::enqueue(Command& command, QueueId queue) {
  QueueState& state = *queues[indexOf(queue)];
  command.queue = &state;
  command.queueId = queue;
  command.number = ++state.submitted;
  ++unfinished;
  if (queue == unordered)
    return;
  if (state.first) {
    state.last->nextInQueue = &command;
    ++command.blockers;
  } else {
    state.first = &command;
  }
  state.last = &command;
}

void Engine::countBlockers(Command& command) {
  for (const Edge& edge : command.edges) {
    if (Command* target = edge.target; target && target->isFinished)
      inherit(command, *target->queue, target->number, target->failure, edge.carriesFailure);
    else if (target)
      ++command.blockers;
  }
}

/// Takes over what a finished predecessor leaves: its failure, and its work on a device.
void Engine::inherit(Command& user, QueueState& queue, std::uint64_t number,
                     const std::exception_ptr& failure, bool carriesFailure) {
  if (carriesFailure && failure && !user.failure)
    user.failure = failure;
  if (!queue.device || &queue == user.queue || number <= queue.confirmed)
    return;
  if (user.marks.empty() || user.marks.back().queue != &queue)
    user.marks.push_back({&queue, 0, {}, false});
  Mark& mark = user.marks.back();
  mark = {&queue, queue.finished, queue.latest, mark.carriesFailure || carriesFailure};
}

std::exception_ptr Engine::failureOf(const QueueState& queue, std::uint64_t number) {
  auto next = queue.failures.upper_bound(number);
  if (next == queue.failures.begin() || std::prev(next)->second.last < number)
    return nullptr;
  return std::prev(next)->second.cause;
}

Work Engine::workOf(const Move& move) {
  const Operand& operand = move.command->operands.front();
  return [this, &state = deviceAt(move.device), isUpload = move.isUpload,
          allocation = operand.record->allocations[indexOf(move.device)],
          bytes = std::span(operand.record->hostBytes + operand.range.begin, operand.range.size()),
          offset = operand.range.begin](const Task&) {
    std::scoped_lock turn(state.moving);
    runtime::Queue queue = state.moves.native;
    if (isUpload)
      state.device.upload(queue, bytes, allocation, offset);
    else
      state.device.download(queue, allocation, offset, bytes);
    if (std::exception_ptr fault = confirm({&state.moves, 0, state.device.record(queue)}))
      std::rethrow_exception(fault);
  };
}

Census Engine::census() {
  Lock lock(*this);
  return topology.census();
}

} // namespace irfarm::graph
