#include "runtime/graph/graph.h"

#include "runtime/graph/engine.h"

#include <fmt/core.h>
#include <utility>

namespace irfarm::graph {

struct Buffer::Owner {
  Owner(Engine& engine, Record& record) : engine(engine), record(record) {}
  Owner(const Owner&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): it throws only when the heap is spent.
  ~Owner() { engine.dropBuffer(record); }

  Engine& engine;
  Record& record;
};

Buffer::Buffer(Engine& engine, Handle<Record> record, std::size_t bytes)
    : owner(std::make_shared<Owner>(engine, *record.get())), record(record), extent{0, bytes} {}

Buffer Buffer::subBuffer(Range range) const {
  Buffer part = *this;
  part.extent = access(Mode::Read, range).range;
  return part;
}

Accessor Buffer::access(Mode mode, Range range) const {
  if (range.begin > range.end || range.end > size())
    throw std::out_of_range(fmt::format("bytes {} to {} are not within a buffer of {}", range.begin,
                                        range.end, size()));
  return {record, {extent.begin + range.begin, extent.begin + range.end}, mode};
}

Gate::Gate(Gate&& other) noexcept
    : engine(std::exchange(other.engine, nullptr)), passed(other.passed) {}

Gate::~Gate() {
  if (engine)
    open(std::make_exception_ptr(std::logic_error("a gate was destroyed before it opened")));
}

void Gate::open(std::exception_ptr cause) {
  if (engine)
    std::exchange(engine, nullptr)->open(passed, std::move(cause));
}

std::span<std::uint8_t> Task::bytes(std::size_t accessor) const {
  if (command.queue->device)
    throw std::logic_error("only a host task has bytes");
  return command.operands.at(accessor).bytes;
}

runtime::Device& Task::device() const {
  if (!command.queue->device)
    throw std::logic_error("a host task has no device");
  return command.queue->device->device;
}

runtime::Queue Task::queue() const { return command.queue->native; }

std::span<const runtime::BufferRef> Task::buffers() const { return command.buffers; }

void Task::synchronize() const {
  // The command may add more work, so this confirms only those before it.
  if (auto fault = engine.confirm({command.queue, command.number - 1, device().record(queue())}))
    std::rethrow_exception(fault);
}

Graph::Graph(const Options& options) : engine(std::make_unique<Engine>(options)) {}

Graph::~Graph() = default;

DeviceId Graph::addDevice(runtime::Device& device) { return engine->addDevice(device); }

QueueId Graph::createQueue(DeviceId device) { return engine->createQueue(device); }

Buffer Graph::createBuffer(std::size_t bytes) {
  return {*engine, engine->createBuffer(bytes, std::nullopt, nullptr), bytes};
}

Buffer Graph::createBuffer(std::size_t bytes, DeviceId device) {
  return {*engine, engine->createBuffer(bytes, device, nullptr), bytes};
}

Buffer Graph::adopt(std::span<std::uint8_t> memory) {
  return {*engine, engine->createBuffer(memory.size(), std::nullopt, memory.data()), memory.size()};
}

Event Graph::submit(QueueId queue, List<Accessor> accessors, Work work, Runner runner,
                    List<Event> after) {
  return engine->submit(queue, accessors, work, runner, after);
}

Gate Graph::createGate() { return {*engine, engine->createGate()}; }

HostAccessor Graph::accessOnHost(const Buffer& buffer, Mode mode) {
  auto [event, bytes] = engine->lend(buffer.access(mode));
  return {buffer, Gate(*engine, event), bytes};
}

void Graph::wait(const Event& event) { engine->wait(event); }

void Graph::drain() {
  Engine::refuseInTask();
  if (std::exception_ptr failure = engine->drain())
    std::rethrow_exception(failure);
}

Census Graph::census() const { return engine->census(); }

} // namespace irfarm::graph
