#pragma once

// The graph's nodes and edges, without its threads. A buffer's *leaves* are the commands that a new
// access may have to wait for. A command stays until it has finished and is no buffer's leaf.

#include "runtime/graph/graph.h"

#include <boost/intrusive/list.hpp>
#include <map>

namespace irfarm::graph {

struct QueueState;

using Hook =
    boost::intrusive::list_member_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <typename T, Hook T::* Member>
using Chain = boost::intrusive::list<T, boost::intrusive::member_hook<T, Hook, Member>,
                                     boost::intrusive::constant_time_size<false>>;

/// `user` comes after `target`. Three lists hold it, so that any of the three parties can remove it
/// in constant time.
struct Edge : Pooled {
  Command* user = nullptr;
  /// Null stands for the buffer's allocation: no command came before, or that one is retired.
  Command* target = nullptr;
  /// The buffer that it concerns. An explicit event's edge has none, and goes when `target` ends.
  Handle<Record> label;
  bool carriesFailure = false;
  Hook ofUser, ofTarget, ofLabel;
};

/// Work that a device has been given, and may not have finished.
struct Mark {
  QueueState* queue;
  std::uint64_t number;
  runtime::Event event; ///< Covers the queue's commands up to `number`.
  bool carriesFailure = true;
};

struct Operand {
  Record* record;
  Range range;
  Mode mode;
  std::span<std::uint8_t> bytes; ///< For the host.
};

struct Command : Pooled {
  Chain<Edge, &Edge::ofUser> edges;
  Chain<Edge, &Edge::ofTarget> users;
  std::size_t leafCount = 0;
  /// Its work has returned. On a device, marks order what follows.
  bool isFinished = false;

  QueueState* queue = nullptr;
  QueueId queueId{};
  std::uint64_t number = 0;
  Command* nextInQueue = nullptr;
  /// Unfinished predecessors, and one more until its submitter lets go of it.
  std::size_t blockers = 0;
  bool isAwaited = false;
  Hook ofReady;

  Work work;
  std::vector<Operand> operands;
  std::vector<runtime::BufferRef> buffers; ///< For a device, one for each operand.
  std::vector<Mark> marks;                 ///< Of its finished predecessors.
  std::exception_ptr failure;
};

/// The queue of moves, gates and host accessors, which is in no order.
inline constexpr QueueId unordered{0};

/// Bytes that have the same leaves.
struct Segment {
  /// A place that has the current bytes, once `command` has run. Adopted memory needs none.
  struct Provider {
    DeviceId place;
    Command* command;
  };

  std::vector<Provider> providers; ///< The last writer, and then moves.
  /// Since that writer: the last reader of each queue, and live host accessors. Sorted by queue.
  std::vector<Command*> readers;
};

/// A buffer.
struct Record : Pooled {
  std::size_t size = 0;
  std::map<std::size_t, Segment> segments; ///< By their first byte. They cover the buffer.
  Chain<Edge, &Edge::ofLabel> edges;

  std::uint8_t* hostBytes = nullptr;
  std::unique_ptr<std::uint8_t[]> ownBytes;    ///< Empty where the host's bytes are adopted.
  std::vector<runtime::BufferRef> allocations; ///< By DeviceId.
  std::size_t uses = 0;                        ///< By unfinished commands.
  bool isDropped = false;
};

/// A command that carries its one operand between the host and a device.
struct Move {
  Command* command;
  DeviceId device;
  bool isUpload;
};

class Topology {
public:
  explicit Topology(bool legacyCleanup) : legacyCleanup(legacyCleanup) {}

  Record& createRecord(std::size_t size, std::uint8_t* adopted);
  Command& createCommand();

  /// Gives a command that runs at `place` the edges that its operands imply, and makes it a leaf.
  /// Appends the moves that it needs, each after any that it depends on. Retires nothing.
  void connect(Command& command, DeviceId place, std::vector<Move>& moves);
  void link(Command& user, Command* target, Record* label, bool carriesFailure);
  void erase(Edge& edge);

  /// Lets go of a finished command's buffers, and destroys those that were waiting for that.
  void finish(Command& command);
  /// No unfinished command may use it.
  void destroy(Record& record);
  /// The only way out of the graph. Retires the commands that the calls above have set free.
  void retire();

  void forEachCommand(const std::function<void(Command&)>& visit) { commands.forEach(visit); }
  Census census() const;

private:
  using Segments = std::map<std::size_t, Segment>::iterator;

  std::pair<Segments, Segments> segmentsOf(const Operand& operand);
  Command* provide(Record& record, Segments segment, DeviceId place, std::vector<Move>& moves);
  void addReader(Command& command, const Operand& operand);
  void removeReader(Command& command, const Operand& operand);
  void addWriter(Command& command, const Operand& operand, DeviceId place);
  void dropLeaves(Segment& segment);
  void dropLeaf(Command& command);
  void eraseEdgesUpToSurvivors(Record& record);

  bool legacyCleanup;
  Pool<Record> records;
  Pool<Command> commands;
  Pool<Edge> edges;
  std::vector<Handle<Command>> candidates; ///< For retirement.
};

} // namespace irfarm::graph
