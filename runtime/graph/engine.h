#pragma once

// The graph's threads and devices. One mutex guards everything, and no command's work runs, or is
// destroyed, under it. engine.cpp takes commands in, and running.cpp sees them out.

#include "runtime/graph/topology.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace irfarm::graph {

struct DeviceState;

struct QueueState {
  /// Consecutive commands that failed with one cause.
  struct Failures {
    std::uint64_t last;
    std::exception_ptr cause;
  };

  std::uint64_t pending() const { return submitted - finished; }

  DeviceId place = host;
  DeviceState* device = nullptr;
  runtime::Queue native{};
  Command* first = nullptr; ///< Of the unfinished commands.
  Command* last = nullptr;
  std::uint64_t submitted = 0;
  std::uint64_t finished = 0;
  std::uint64_t confirmed = 0;                ///< The device has done this many without a fault.
  runtime::Event latest{};                    ///< Covers the finished commands.
  std::map<std::uint64_t, Failures> failures; ///< By the number of the first.
};

struct DeviceState {
  explicit DeviceState(runtime::Device& device) : device(device) {}

  runtime::Device& device;
  /// A fault that `synchronize` reports names no command. It fails every one not yet confirmed,
  /// until a drain.
  std::exception_ptr fault;
  /// A fault is reported only once, so nobody may confirm work while another thread holds it.
  std::mutex synchronizing;
  QueueState moves;
  std::mutex moving;
};

/// See Graph for the public calls.
class Engine {
public:
  explicit Engine(const Options& options);
  ~Engine();

  DeviceId addDevice(runtime::Device& device);
  QueueId createQueue(DeviceId device);
  Handle<Record> createBuffer(std::size_t bytes, std::optional<DeviceId> home,
                              std::uint8_t* adopted);
  void dropBuffer(Record& record);

  Event submit(QueueId queue, List<Accessor> accessors, Work& work, Runner runner,
               List<Event> after);
  /// These two give a command that lasts until `open`.
  Event createGate();
  std::pair<Event, std::span<std::uint8_t>> lend(const Accessor& accessor);
  void open(const Event& event, std::exception_ptr cause);

  void wait(const Event& event);
  std::exception_ptr drain();
  Census census();

  /// Waits for the device, without the lock. Returns its fault.
  std::exception_ptr confirm(const Mark& mark);
  /// A command that waited could be waiting for itself.
  static void refuseInTask();

private:
  /// Holds the mutex, and leaves no ready command without a thread.
  struct Lock : std::unique_lock<std::mutex> {
    explicit Lock(Engine& engine) : unique_lock(engine.mutex, std::defer_lock), engine(engine) {
      lock();
    }
    ~Lock() { engine.summonWorkers(); }
    void lock() {
      if (!try_lock())
        contend();
    }
    void contend();
    Engine& engine;
  };

  static bool isInTask();
  static Event eventOf(Command& command) {
    return {Handle(command), command.queueId, command.number};
  }

  QueueState& queueAt(QueueId queue);
  DeviceState& deviceAt(DeviceId device);
  void allocate(Record& record, DeviceId place);
  void bind(Command& command, List<Accessor> accessors, DeviceId place);
  Command& add(QueueId queue, List<Accessor> accessors, List<Event> after);
  void enqueue(Command& command, QueueId queue);
  void countBlockers(Command& command);
  Work workOf(const Move& move);
  static void inherit(Command& user, QueueState& queue, std::uint64_t number,
                      const std::exception_ptr& failure, bool carriesFailure);
  static std::exception_ptr failureOf(const QueueState& queue, std::uint64_t number);

  void unblock(Command& command);
  void run(Command& command, Lock& lock);
  runtime::Event perform(Command& command, bool mustConfirm);
  void followMarks(Command& command);
  void finish(Command& command);
  void noteFailure(const Command& command);
  void settleFaults();
  std::uint64_t submissions() const;

  void throttle(QueueState& queue, Lock& lock);
  void await(Handle<Command> handle, Lock& lock);
  void awaitPredecessors(Command& command, Lock& lock);
  void runOrSleep(Command* wanted, Lock& lock);
  void summonWorkers();
  bool startWorker();
  void serve();

  const Options options;
  std::mutex mutex;
  Topology topology;
  std::vector<std::unique_ptr<DeviceState>> devices; ///< The host's is null.
  std::vector<std::unique_ptr<QueueState>> queues;
  std::exception_ptr firstFailure;

  Chain<Command, &Command::ofReady> ready;
  std::size_t readyCount = 0;
  std::size_t running = 0;
  std::size_t unfinished = 0;

  std::condition_variable progress; ///< For those who wait for commands.
  std::size_t sleepers = 0;

  std::vector<std::thread> workers;
  std::condition_variable summons;
  std::size_t idle = 0;     ///< Asleep, and not summoned.
  std::size_t tickets = 0;  ///< Summonses that no sleeper has taken up yet.
  std::size_t summoned = 0; ///< Workers on their way to the ready commands.
  bool isStopping = false;
};

} // namespace irfarm::graph
