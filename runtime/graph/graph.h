#pragma once

// The command graph. A command names the bytes that it reads and writes, and the graph runs it as
// if all commands ran one by one in the order of their submission. Every call is thread-safe.
// Devices must outlive the graph, and the graph its buffers, accessors and gates. Misuse is thrown
// as std::logic_error, and leaves the graph as it was. Sizes and offsets are in bytes.

#include "runtime/devices/device.h"
#include "runtime/graph/pool.h"

#include <exception>
#include <functional>

namespace irfarm::graph {

class Engine;
struct Command;
struct Record;

enum class DeviceId : std::uint32_t {};
enum class QueueId : std::uint32_t {};

/// The process's own memory. The commands of its queues are host tasks.
inline constexpr DeviceId host{0};

/// Half-open.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

/// `Write` promises to overwrite its whole range, so the old bytes are not fetched.
enum class Mode : std::uint8_t { Read, Write, ReadWrite };

/// What a command needs of a buffer. It does not keep the buffer alive.
struct Accessor {
  Handle<Record> buffer;
  Range range; ///< In the whole buffer.
  Mode mode;
};

/// The end of a command. It stays valid after the command is retired. An empty one has passed.
struct Event {
  Handle<Command> command;
  QueueId queue{};
  std::uint64_t number = 0; ///< Counts from 1 in its queue.
};

/// Which thread runs a command.
enum class Runner : std::uint8_t {
  Any,    ///< The submitter if the command is ready at once, and otherwise as for Worker.
  Worker, ///< A thread of the graph, or one that waits for the command and gets there first.
  Caller, ///< The submitter, which waits for the command's turn and gets its failure thrown.
};

/// A span that a braced list also converts to. For parameters only.
template <typename T>
struct List : std::span<const T> {
  List() = default;
  List(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
  List(const std::vector<T>& items) : std::span<const T>(items) {}
};

/// Copies and sub-buffers share the storage, and the last of them destroys it. That waits only for
/// a write-back: other storage goes when its last command ends.
class Buffer {
public:
  Buffer() = default;

  std::size_t size() const { return extent.size(); }

  /// Ranges count from the start of this buffer or sub-buffer.
  Buffer subBuffer(Range range) const;
  Accessor access(Mode mode, Range range) const;
  Accessor access(Mode mode) const { return {record, extent, mode}; }

private:
  friend class Graph;
  struct Owner;

  Buffer(Engine& engine, Handle<Record> record, std::size_t bytes);

  std::shared_ptr<const Owner> owner;
  Handle<Record> record;
  Range extent;
};

/// Holds back the commands that wait for its event, until something outside the graph has happened.
/// One thread at a time may use it.
class Gate {
public:
  Gate(Gate&& other) noexcept;
  /// Fails the gate if it is still shut, so that nothing waits for ever.
  ~Gate();

  const Event& event() const { return passed; }
  /// With a cause, those commands fail. Only the first call counts.
  void open(std::exception_ptr cause = nullptr);

private:
  friend class Graph;
  Gate(Engine& engine, const Event& event) : engine(&engine), passed(event) {}

  Engine* engine; ///< Null once open.
  Event passed;
};

/// Lends a buffer's bytes to the host. Conflicting commands wait until it is destroyed.
class HostAccessor {
public:
  HostAccessor(HostAccessor&&) = default;
  ~HostAccessor() { gate.open(); }

  std::span<std::uint8_t> bytes() const { return data; }

private:
  friend class Graph;
  HostAccessor(Buffer buffer, Gate gate, std::span<std::uint8_t> data)
      : buffer(std::move(buffer)), gate(std::move(gate)), data(data) {}

  Buffer buffer;
  Gate gate;
  std::span<std::uint8_t> data;
};

/// What a running command sees. Each accessor gives exactly its range.
class Task {
public:
  /// In a host task.
  std::span<std::uint8_t> bytes(std::size_t accessor) const;

  /// In a command of a device's queue, which puts all its work in `queue()`.
  runtime::Device& device() const;
  runtime::Queue queue() const;
  std::span<const runtime::BufferRef> buffers() const;
  /// Waits for that work so far, and throws its fault.
  void synchronize() const;

private:
  friend class Engine;
  Task(Engine& engine, Command& command) : engine(engine), command(command) {}

  Engine& engine;
  Command& command;
};

/// It fails by throwing. It may submit, open gates and drop buffers, but not wait for a graph.
using Work = std::function<void(const Task&)>;

struct Options {
  /// A submitter waits while its queue holds this many unfinished commands. A device's queue is
  /// also synchronised this often, which bounds what the device keeps.
  std::size_t window = 1024;
  /// The most threads. Each is started when a ready command finds the others busy.
  std::size_t workers = 16;
  bool legacyCleanup = false;
};

struct Census {
  std::size_t liveCommands = 0;
  std::size_t peakCommands = 0;
  std::size_t edges = 0;
  std::size_t staleEdges = 0; ///< Those that concern a destroyed buffer.
};

class Graph {
public:
  explicit Graph(const Options& options = {});
  /// Waits for every command, and drops their failures.
  ~Graph();

  DeviceId addDevice(runtime::Device& device);
  /// Its commands run in the order of their submission.
  QueueId createQueue(DeviceId device = host);

  /// Uninitialised. A device gets its storage when a command there is first submitted.
  Buffer createBuffer(std::size_t bytes);
  /// Allocates on `device` at once, or throws what the device throws.
  Buffer createBuffer(std::size_t bytes, DeviceId device);
  /// The buffer starts with these bytes and owns them until it is destroyed, which writes back
  /// what was modified. If a command drops it, `drain` covers the write-back.
  Buffer adopt(std::span<std::uint8_t> memory);

  /// The command fails without running, with the same cause, if an event in `after` failed or if it
  /// reads bytes whose writer failed. `work` may be empty.
  Event submit(QueueId queue, List<Accessor> accessors, Work work, Runner runner = Runner::Any,
               List<Event> after = {});

  Gate createGate();
  /// Waits for conflicting commands, and throws the failure of a writer of the bytes that it reads.
  HostAccessor accessOnHost(const Buffer& buffer, Mode mode);

  /// Waits for the command and its work on a device, and throws its failure.
  void wait(const Event& event);
  /// Waits so for all commands, gates and host accessors. Throws the first failure since the last
  /// call. A device that reported a late fault takes commands again, unless some were submitted
  /// meanwhile.
  void drain();

  /// After `drain`, all but the peak depend only on the order of the calls, as long as no buffer
  /// was dropped with commands unfinished under the legacy cleanup.
  Census census() const;

private:
  std::unique_ptr<Engine> engine;
};

} // namespace irfarm::graph
