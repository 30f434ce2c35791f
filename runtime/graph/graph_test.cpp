#include "runtime/graph/graph.h"

#include "runtime/graph/lazy_device.h"

#include <gmock/gmock.h>
#include <latch>
#include <thread>

namespace irfarm::graph {
namespace {

using enum Mode;
using runtime::LazyDevice;
using testing::HasSubstr;
using Bytes = std::vector<std::uint8_t>;

auto throws(const char* text) { return testing::ThrowsMessage<std::exception>(HasSubstr(text)); }
void nothing(const Task&) {}
void fail(const Task&) { throw std::runtime_error("the cause"); }
void increment(const Task& task) { ++task.bytes(0)[0]; }

Work launch(std::uint32_t kernel) {
  return [kernel](const Task& task) {
    task.device().launch(task.queue(), {kernel, task.buffers(), {}, "kernel"});
  };
}

/// D uses A and B. X comes after D, and uses only A.
Census destroyA(bool legacyCleanup) {
  Graph graph({.legacyCleanup = legacyCleanup});
  Buffer a = graph.createBuffer(1), b = graph.createBuffer(1);
  QueueId queue = graph.createQueue();
  graph.submit(queue, {a.access(Write), b.access(Write)}, nothing);
  graph.submit(queue, {a.access(Read)}, nothing);
  a = {};
  graph.drain();
  Census census = graph.census();
  // These follow and then retire the commands that still refer to A.
  Buffer reused = graph.createBuffer(1);
  for (int round = 0; round < 3; ++round)
    graph.submit(queue, {b.access(ReadWrite), reused.access(Write)}, nothing, Runner::Caller);
  return census;
}

TEST(Cleanup, ReachesUsersBehindASurvivor) {
  Census census = destroyA(false);
  EXPECT_EQ(std::tuple(census.liveCommands, census.edges, census.staleEdges), std::tuple(1, 1, 0));
}

TEST(Cleanup, TheLegacyOneStopsAtTheSurvivor) {
  Census census = destroyA(true);
  EXPECT_EQ(std::tuple(census.liveCommands, census.edges, census.staleEdges), std::tuple(2, 2, 1));
}

TEST(Cleanup, AMillionCommandChainNeedsNoStack) {
  constexpr int length = 1'000'000;
  for (bool failing : {false, true}) {
    Graph graph;
    QueueId queue = graph.createQueue();
    Gate gate = graph.createGate();
    int count = 0;
    Event last = gate.event();
    {
      Buffer buffer = graph.createBuffer(1);
      for (int link = 0; link < (failing ? length / 10 : length); ++link)
        last = graph.submit(queue, {buffer.access(ReadWrite)}, [&](const Task&) { ++count; },
                            Runner::Any, {link == 0 ? last : Event{}});
    }
    EXPECT_EQ(count, 0);
    if (failing) {
      gate.open(std::make_exception_ptr(std::runtime_error("the cause")));
      EXPECT_THAT([&] { graph.wait(last); }, throws("the cause"));
    } else {
      gate.open();
      graph.wait(last);
    }
    EXPECT_EQ(count, failing ? 0 : length);
    EXPECT_EQ(graph.census().liveCommands + graph.census().edges, 0U);
  }
}

TEST(Cleanup, TheWindowBoundsTheGraphAndTheDevice) {
  LazyDevice device;
  Graph graph({.window = 16});
  QueueId queue = graph.createQueue(graph.addDevice(device));
  Buffer constant = graph.createBuffer(1), sum = graph.createBuffer(1);
  Event last;
  for (int step = 0; step < 20'000; ++step)
    last = graph.submit(queue, {constant.access(Read), sum.access(ReadWrite)}, launch(0),
                        Runner::Worker, {last});
  graph.drain();
  EXPECT_LE(graph.census().peakCommands, 17U);
  EXPECT_LE(device.longestBacklog, 16U);
  EXPECT_EQ(graph.census().liveCommands, 1U);
}

TEST(Dependencies, FollowATrueIntervalTest) {
  Graph graph;
  Buffer buffer = graph.createBuffer(16);
  auto waits = [&](Mode held, Mode mode, Range range) {
    std::atomic<bool> ran = false;
    std::optional accessor = graph.accessOnHost(buffer.subBuffer({2, 12}).subBuffer({2, 6}), held);
    Event event =
        graph.submit(graph.createQueue(), {buffer.access(mode, range)}, [&](auto&) { ran = true; });
    bool waited = !ran;
    accessor.reset();
    graph.wait(event);
    EXPECT_TRUE(ran);
    return waited;
  };
  for (Range range : {Range{0, 5}, {7, 16}, {5, 6}, {0, 16}, {4, 8}}) {
    EXPECT_TRUE(waits(Write, Read, range));
    EXPECT_TRUE(waits(Read, Write, range));
    EXPECT_TRUE(waits(Write, Write, range));
    EXPECT_FALSE(waits(Read, Read, range));
  }
  for (Range range : {Range{0, 4}, {8, 16}, {6, 6}})
    EXPECT_FALSE(waits(Write, ReadWrite, range));
}

TEST(Dependencies, ReadersNeverWaitForEachOther) {
  Graph graph;
  Buffer buffer = graph.createBuffer(1);
  std::deque<HostAccessor> readers;
  for (int reader = 0; reader < 1000; ++reader)
    readers.push_back(graph.accessOnHost(buffer, Read));
  std::atomic<int> ran = 0;
  for (int reader = 0; reader < 100; ++reader)
    graph.submit(graph.createQueue(), {buffer.access(Read)}, [&](auto&) { ++ran; });
  graph.submit(graph.createQueue(), {buffer.access(Write)}, [&](auto&) { ran = -1; });
  for (bool front = false; !readers.empty(); front = !front) {
    ASSERT_EQ(ran, 100);
    front ? readers.pop_front() : readers.pop_back();
  }
  graph.drain();
  EXPECT_EQ(ran, -1);
  EXPECT_EQ(graph.census().liveCommands, 1U);
}

TEST(Moves, CarryOnlyTheBytesThatAreMissing) {
  LazyDevice first, second;
  Graph graph;
  QueueId one = graph.createQueue(graph.addDevice(first));
  QueueId two = graph.createQueue(graph.addDevice(second));
  Bytes memory{1, 2, 3, 4, 5, 6, 7, 8};
  {
    Buffer buffer = graph.adopt(memory);
    graph.submit(one, {buffer.access(ReadWrite, {0, 4})}, launch(0));
    graph.submit(one, {buffer.access(ReadWrite, {0, 4})}, launch(0));
    graph.submit(two, {buffer.access(ReadWrite, {3, 5})}, launch(0));
    graph.submit(two, {buffer.access(Read, {5, 7})}, nothing);
    graph.submit(two, {buffer.access(Write, {7, 8})}, [](const Task& task) {
      task.device().upload(task.queue(), Bytes{42}, task.buffers()[0], 0);
    });
  }
  EXPECT_EQ(memory, (Bytes{3, 4, 5, 7, 6, 6, 7, 42}));
  EXPECT_EQ(first.uploaded, 4U);
  EXPECT_EQ(first.downloaded, 4U);
  EXPECT_EQ(second.uploaded, 5U);
  EXPECT_EQ(second.downloaded, 3U);
}

TEST(Moves, ACommandMayHoldTheLastCopyOfItsBuffer) {
  LazyDevice device;
  Graph graph;
  QueueId queue = graph.createQueue(graph.addDevice(device));
  Bytes memory{1};
  Gate gate = graph.createGate();
  {
    Buffer buffer = graph.adopt(memory);
    graph.submit(queue, {buffer.access(ReadWrite)}, [buffer](const Task& task) { launch(0)(task); },
                 Runner::Any, {gate.event()});
  }
  gate.open();
  graph.drain();
  EXPECT_EQ(memory[0], 2);
  EXPECT_EQ(graph.census().liveCommands, 0U);
}

TEST(Failures, ReachDependentsWithTheirCauseAndNobodyElse) {
  Graph graph;
  QueueId queue = graph.createQueue();
  Buffer a = graph.createBuffer(2), b = graph.createBuffer(1);
  Event failed = graph.submit(queue, {a.access(Write, {0, 1})}, fail);
  Event direct = graph.submit(queue, {a.access(Read), b.access(Write)}, nothing);
  Event apart = graph.submit(queue, {a.access(ReadWrite, {1, 2})}, nothing);
  Event indirect = graph.submit(queue, {b.access(Read)}, nothing);
  EXPECT_THAT([&] { graph.accessOnHost(b, Read); }, throws("the cause"));
  graph.submit(queue, {a.access(Write)}, nothing);
  Event healed = graph.submit(queue, {a.access(Read)}, nothing);
  a = b = {};
  EXPECT_EQ(graph.census().liveCommands, 0U);

  Event late = graph.submit(queue, {}, nothing, Runner::Any, {failed});
  for (const Event& event : {failed, direct, indirect, late})
    EXPECT_THAT([&] { graph.wait(event); }, throws("the cause"));
  graph.wait(apart);
  graph.wait(healed);
  EXPECT_THAT([&] { graph.drain(); }, throws("the cause"));
  graph.drain();
}

TEST(Failures, ALateFaultReachesEveryWaiter) {
  LazyDevice device;
  Graph graph;
  QueueId queue = graph.createQueue(graph.addDevice(device));
  Bytes memory{1};
  Buffer buffer = graph.adopt(memory);
  Event before = graph.submit(queue, {buffer.access(ReadWrite)}, launch(0));
  graph.wait(before);
  Event faulty = graph.submit(queue, {buffer.access(ReadWrite)}, launch(1));
  Event reader = graph.submit(graph.createQueue(), {buffer.access(Read)}, nothing);
  for (const Event& event : {faulty, reader, faulty})
    EXPECT_THAT([&] { graph.wait(event); }, throws("kernel: fault"));
  graph.wait(before);
  buffer = {};
  EXPECT_EQ(graph.census().liveCommands, 0U);
}

TEST(Failures, AfterADrainALateFaultReachesOnlyDependents) {
  LazyDevice device;
  Graph graph;
  QueueId queue = graph.createQueue(graph.addDevice(device));
  Bytes memory{1};
  Buffer good = graph.adopt(memory), bad = graph.createBuffer(1);
  graph.wait(graph.submit(queue, {good.access(ReadWrite)}, launch(0)));
  Event faulty = graph.submit(queue, {bad.access(Write)}, launch(1));
  EXPECT_THAT([&] { graph.drain(); }, throws("kernel: fault"));

  Event reader = graph.submit(queue, {bad.access(Read)}, nothing);
  Event follower = graph.submit(queue, {}, nothing, Runner::Any, {faulty});
  for (const Event& event : {faulty, reader, follower})
    EXPECT_THAT([&] { graph.wait(event); }, throws("kernel: fault"));
  EXPECT_NO_THROW(graph.wait(graph.submit(queue, {good.access(ReadWrite)}, launch(0))));
  good = {};
  EXPECT_EQ(memory[0], 3);
}

TEST(Failures, AnAbandonedGateStrandsNothing) {
  Graph graph;
  Event event =
      graph.submit(graph.createQueue(), {}, nothing, Runner::Any, {graph.createGate().event()});
  EXPECT_THAT([&] { graph.wait(event); }, throws("destroyed before it opened"));
}

TEST(Failures, MisuseLeavesTheGraphAsItWas) {
  LazyDevice device;
  Graph graph;
  DeviceId id = graph.addDevice(device);
  QueueId queue = graph.createQueue(id);
  Accessor stale = graph.createBuffer(4).access(Read);
  Buffer small = graph.createBuffer(4), large = graph.createBuffer(LazyDevice::largestBuffer + 1);
  auto submit = [&](Accessor second) { graph.submit(queue, {small.access(Write), second}, fail); };
  EXPECT_THAT([&] { submit(stale); }, throws("does not exist"));
  EXPECT_THAT([&] { submit(large.access(Read)); }, throws("out of memory"));
  EXPECT_THAT([&] { graph.createBuffer(large.size(), id); }, throws("out of memory"));
  EXPECT_THAT([&] { small.subBuffer({2, 5}); }, throws("2 to 5 are not within a buffer of 4"));
  EXPECT_THAT([&] { graph.submit(QueueId{9}, {}, fail); }, throws("no queue 9"));
  EXPECT_THAT([&] { graph.createQueue(DeviceId{9}); }, throws("no device 9"));
  EXPECT_EQ(graph.census().liveCommands, 0U);
  graph.drain();
  EXPECT_THAT([&] { graph.submit(queue, {}, [&](auto&) { graph.drain(); }, Runner::Caller); },
              throws("may not wait"));
}

TEST(Threads, QueuesOverlap) {
  Graph graph;
  std::latch all(4);
  for (int queue = 0; queue < 3; ++queue)
    graph.submit(graph.createQueue(), {}, [&](auto&) { all.arrive_and_wait(); }, Runner::Worker);
  graph.submit(graph.createQueue(), {}, [&](auto&) { all.arrive_and_wait(); }, Runner::Caller);
  graph.drain();
  EXPECT_TRUE(all.try_wait());
}

TEST(Threads, AReadyCommandNeedsNoOther) {
  Graph graph;
  std::thread::id runner;
  graph.submit(graph.createQueue(), {}, [&](auto&) { runner = std::this_thread::get_id(); });
  EXPECT_EQ(runner, std::this_thread::get_id());
}

TEST(Threads, SubmitAndWaitAtOnce) {
  for (std::size_t workers : {0, 1, 4}) {
    LazyDevice device;
    Graph graph({.window = 8, .workers = workers});
    std::array queues{graph.createQueue(), graph.createQueue(graph.addDevice(device))};
    Bytes memory{0};
    std::vector<std::jthread> threads;
    Buffer shared = graph.adopt(memory);
    auto work = [&](int thread, const Buffer& counter) {
      for (int step = 0; step < 250; ++step) {
        int place = (step + thread) % 2;
        Event event = graph.submit(queues[place], {counter.access(ReadWrite)},
                                   place ? launch(0) : increment, static_cast<Runner>(step % 3));
        if (step % 7 == 0)
          graph.wait(event);
        if (step % 50 == 0)
          ++graph.accessOnHost(counter, ReadWrite).bytes()[0];
      }
      graph.drain();
    };
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread)
      threads.emplace_back(work, thread, shared);
    shared = {};
    threads.clear();
    EXPECT_EQ(memory[0], 4 * 255 % 256);
    EXPECT_EQ(graph.census().liveCommands, 0U);
  }
}

} // namespace
} // namespace irfarm::graph
