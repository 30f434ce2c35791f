// Random programs over the host and two lazy devices, against running them one command at a time.

#include "runtime/graph/graph.h"
#include "runtime/graph/lazy_device.h"

#include <gtest/gtest.h>
#include <numeric>
#include <random>

namespace irfarm::graph {
namespace {

using runtime::LazyDevice;
using Span = std::span<std::uint8_t>;

constexpr std::size_t bufferCount = 4;
constexpr std::size_t bufferBytes = 12;
using Order = std::array<std::size_t, bufferCount>;

struct Use {
  std::size_t buffer;
  Range range;
  Mode mode;
};

/// Every byte written depends on every byte read.
void mix(std::uint32_t state, const std::vector<Use>& uses, const std::vector<Span>& spans) {
  for (std::size_t at = 0; at < uses.size(); ++at)
    if (uses[at].mode != Mode::Write)
      for (std::uint8_t byte : spans[at])
        state = state * 31 + byte;
  for (std::size_t at = 0; at < uses.size(); ++at)
    if (uses[at].mode != Mode::Read)
      for (std::uint8_t& byte : spans[at])
        byte = (state = state * 1103515245 + 12345) >> 16;
}

class RandomProgram {
public:
  RandomProgram(unsigned seed, const Options& options, bool hasFailures)
      : random(seed), hasFailures(hasFailures), graph(options) {
    for (DeviceId place : {host, graph.addDevice(devices[0]), graph.addDevice(devices[1])})
      for (int queue = 0; queue < 2; ++queue)
        queues.push_back(graph.createQueue(place));
    for (std::size_t at = 0; at < bufferCount; ++at) {
      std::iota(actual[at].begin(), actual[at].end(), 16 * at);
      buffers[at] = graph.adopt(actual[at]);
      alive.push_back(at);
    }
    expected = actual;
  }

  /// Destroys the buffers in this order, between commands. Gives what was left before the last.
  Census run(const Order& order) {
    Census census;
    for (std::size_t victim : order) {
      for (int step = 0; step < 12; ++step)
        below(8) == 0 ? lend() : submit();
      if (alive.size() == 1) {
        for (const auto& [event, fails] : events)
          EXPECT_EQ(throws([&, event = event] { graph.wait(event); }), fails);
        throws([&] { graph.drain(); });
        census = graph.census();
      }
      std::erase(alive, victim);
      buffers[victim] = {};
      for (std::size_t at = 0; at < bufferBytes; ++at)
        EXPECT_TRUE(spoilt[victim][at] || actual[victim][at] == expected[victim][at]);
    }
    return census;
  }

  Census census() const { return graph.census(); }

private:
  template <typename Step>
  static bool throws(Step step) {
    try {
      step();
    } catch (const std::domain_error&) {
      return true;
    }
    return false;
  }

  std::size_t below(std::size_t bound) { return random() % bound; }

  Use pick() {
    std::size_t begin = below(bufferBytes);
    Range part{begin, begin + below(bufferBytes - begin + 1)};
    return {alive[below(alive.size())], below(3) == 0 ? Range{0, bufferBytes} : part,
            static_cast<Mode>(below(3))};
  }

  /// Runs a command on `expected`, and says whether it fails.
  bool model(std::uint32_t state, const std::vector<Use>& uses, bool fails) {
    std::vector<Span> spans;
    for (const auto& [buffer, range, mode] : uses) {
      spans.push_back(Span(expected[buffer]).subspan(range.begin, range.size()));
      for (std::size_t at = range.begin; at < range.end; ++at)
        fails |= mode != Mode::Write && spoilt[buffer][at];
    }
    for (const auto& [buffer, range, mode] : uses)
      if (mode != Mode::Read)
        std::fill_n(spoilt[buffer].begin() + range.begin, range.size(), fails);
    mix(state, uses, spans);
    return fails;
  }

  void lend() {
    Use use = pick();
    std::uint32_t state = random();
    bool failed = throws([&] {
      HostAccessor accessor =
          graph.accessOnHost(buffers[use.buffer].subBuffer(use.range), use.mode);
      Span wanted = Span(expected[use.buffer]).subspan(use.range.begin, use.range.size());
      EXPECT_TRUE(use.mode == Mode::Write || std::ranges::equal(accessor.bytes(), wanted));
      mix(state, {use}, {accessor.bytes()});
    });
    EXPECT_EQ(failed, model(state, {use}, false));
  }

  void submit() {
    std::vector<Use> uses(1 + below(3));
    std::vector<Accessor> accessors;
    for (Use& use : uses) {
      use = pick();
      accessors.push_back(buffers[use.buffer].access(use.mode, use.range));
    }
    std::uint32_t state = random();
    std::size_t queue = below(queues.size());
    bool isFaulty = hasFailures && below(16) == 0;
    auto [after, afterFails] =
        !events.empty() && below(4) == 0 ? events[below(events.size())] : std::pair<Event, bool>();
    auto work = [=](const Task& task) {
      if (isFaulty)
        throw std::domain_error("faulty");
      std::vector<Span> spans;
      spans.reserve(uses.size());
      for (std::size_t at = 0; at < uses.size(); ++at)
        spans.push_back(queue < 2 ? task.bytes(at) : LazyDevice::bytesOf(task.buffers()[at]));
      if (queue < 2)
        return mix(state, uses, spans);
      static_cast<LazyDevice&>(task.device())
          .enqueue(task.queue(),
                   [=, held = std::vector(task.buffers().begin(), task.buffers().end())] {
                     mix(state, uses, spans);
                   });
    };
    Runner runner = below(2) ? Runner::Any : Runner::Worker;
    events.emplace_back(graph.submit(queues[queue], accessors, work, runner, {after}),
                        model(state, uses, isFaulty || afterFails));
  }

  std::mt19937 random;
  bool hasFailures;
  std::array<std::array<std::uint8_t, bufferBytes>, bufferCount> actual, expected;
  std::array<std::array<bool, bufferBytes>, bufferCount> spoilt{};
  std::array<LazyDevice, 2> devices;
  Graph graph;
  std::vector<QueueId> queues; ///< The first two are the host's.
  std::array<Buffer, bufferCount> buffers;
  std::vector<std::size_t> alive;
  std::vector<std::pair<Event, bool>> events; ///< And whether each must fail.
};

template <typename Check>
void forEveryOrder(Check check) {
  Order order;
  std::iota(order.begin(), order.end(), 0);
  do {
    for (unsigned seed = 0; seed < 12 && !testing::Test::HasFailure(); ++seed) {
      SCOPED_TRACE(testing::PrintToString(std::pair(seed, order)));
      check(seed, order);
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST(RandomGraphs, AgreeWithSequentialExecution) {
  forEveryOrder([](unsigned seed, const Order& order) {
    RandomProgram threaded(seed, {.window = 1 + seed, .workers = 4}, seed % 2);
    RandomProgram alone(seed, {.workers = 0}, seed % 2);
    Census first = threaded.run(order), second = alone.run(order);
    EXPECT_EQ(first.staleEdges, 0U);
    EXPECT_EQ(std::pair(first.liveCommands, first.edges),
              std::pair(second.liveCommands, second.edges));
    EXPECT_EQ(threaded.census().liveCommands + threaded.census().edges, 0U);
  });
}

TEST(RandomGraphs, TheLegacyCleanupLeaksAndStaysRight) {
  std::size_t staleEdges = 0;
  forEveryOrder([&](unsigned seed, const Order& order) {
    staleEdges += RandomProgram(seed, {.legacyCleanup = true}, seed % 2).run(order).staleEdges;
  });
  EXPECT_GT(staleEdges, 0U);
}

} // namespace
} // namespace irfarm::graph
