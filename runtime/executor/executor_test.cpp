#include "runtime/executor/executor.h"

#include "runtime/executor/scalar_ops.h"
#include "runtime/graph/lazy_device.h"
#include "runtime/module/test_modules.h"

#include <gmock/gmock.h>
#include <latch>
#include <thread>

namespace irfarm::runtime {
namespace {

using enum module::Element;
using enum module::Opcode;
using module::ScalarOp;
using testing::HasSubstr;
using testing::ThrowsMessage;

Counters execute(std::initializer_list<module::TestWord> code) {
  module::ModuleT module = module::deserialize(serialize(module::moduleWithCode(code)));
  std::unique_ptr<Device> device = openDevice(module);
  Executor executor(module, *device);
  executor.execute(findFunction(module, "main"), {});
  return executor.counters();
}

TEST(ScalarOps, RespectTheWidthOfTheirType) {
  EXPECT_EQ(evaluate(ScalarOp::Add, I8, 200, 100), 44U);
  EXPECT_EQ(evaluate(ScalarOp::ShrS, I8, 0x80, 3), 0xf0U);
  EXPECT_EQ(evaluate(ScalarOp::ShrU, I8, 0x80, 3), 0x10U);
  EXPECT_EQ(evaluate(ScalarOp::LtS, I1, 1, 0), 1U);
  EXPECT_EQ(evaluate(ScalarOp::DivS, I64, 1ULL << 63, ~0ULL), 1ULL << 63);
  EXPECT_EQ(convert(1, I1, I16, /*isSigned=*/true), 0xffffU);
  EXPECT_THROW(evaluate(ScalarOp::RemU, I32, 1, 0), ExecutionError);
}

TEST(TensorStore, AWriteCopiesOnlyASharedTensor) {
  module::ModuleT module = module::moduleWithCode({});
  std::unique_ptr<Device> device = openDevice(module);
  TensorStore store(*device);
  std::vector<std::int64_t> second{1};
  Tensor tensor = store.upload(I8, {2}, std::vector<std::uint8_t>{1, 2});
  store.write(tensor, second, 3);
  EXPECT_EQ(store.counters().copiedBytes, 0U);
  Tensor before = tensor;
  store.write(tensor, second, 4);
  EXPECT_EQ(store.counters().copiedBytes, 2U);
  EXPECT_EQ(store.read(before, second), 3U);
  EXPECT_EQ(store.read(tensor, second), 4U);
}

TEST(Executor, ReturningFreesTheFrame) {
  Counters counters = execute({Scalar, 0, 5, 0, Allocate, 0, F32, 1, 0, 0, Return, 0, 0});
  EXPECT_EQ(counters.peakBytes, 20U);
  EXPECT_EQ(counters.liveBytes, 0U);
}

TEST(Executor, AMovedRegisterIsEmpty) {
  auto readAfterMove = [] {
    execute({Allocate, 0, I8, 0, 0, Move, 1, 0, ReadScalar, 0, 0, 0, 0, Return, 0, 0});
  };
  EXPECT_THAT(readAfterMove,
              ThrowsMessage<ExecutionError>(HasSubstr("here: the bytecode uses an")));
}

TEST(Executor, ADimensionMustExist) {
  auto readExtent = [] { execute({Allocate, 0, I8, 0, 0, Extent, 0, 0, 1, 0, Return, 0, 0}); };
  EXPECT_THAT(readExtent,
              ThrowsMessage<ExecutionError>(HasSubstr("tensor<i8> has no dimension 0")));
}

using Bytes = std::vector<std::uint8_t>;
using module::TransferKind;

module::Transfer transferOf(TransferKind kind) {
  return {kind, module::Combiner::Add, 0, 0, module::dynamicExtent};
}

Tensor filled(TensorStore& store, std::size_t bytes, std::uint8_t value) {
  return store.upload(I8, {static_cast<std::int64_t>(bytes)}, Bytes(bytes, value));
}

void dispatch(TensorStore& store, std::uint32_t kernel, Tensor& output) {
  std::vector<std::uint64_t> scalars;
  store.dispatch(kernel, scalars, {}, std::array{&output}, "kernel");
}

TEST(Transfers, LargeOnesRunBesideComputeAndEachOther) {
  // No call returns until all three have begun.
  struct MeetingDevice : LazyDevice {
    void copy(Queue queue, const BufferRef& source, const BufferRef& target,
              std::size_t bytes) override {
      all.arrive_and_wait();
      LazyDevice::copy(queue, source, target, bytes);
    }
    void launch(Queue queue, const Launch& launch) override {
      all.arrive_and_wait();
      LazyDevice::launch(queue, launch);
    }
    std::latch all{3};
  } device;
  TensorStore store(device);
  Tensor source = filled(store, backgroundTransferBytes, 7), other = filled(store, 1, 1);
  Tensor first = store.start(0, transferOf(TransferKind::Copy), source, "here");
  Tensor second = store.start(0, transferOf(TransferKind::Copy), source, "here");
  dispatch(store, 0, other);
  for (const Tensor& token : {first, second}) {
    store.done(token);
    EXPECT_EQ(store.download(token).data, Bytes(backgroundTransferBytes, 7));
  }
}

TEST(Transfers, SmallOnesStayInTheCallingThread) {
  struct WatchedDevice : LazyDevice {
    void copy(Queue, const BufferRef&, const BufferRef&, std::size_t) override {
      copier = std::this_thread::get_id();
    }
    std::thread::id copier;
  } device;
  TensorStore store(device);
  store.start(0, transferOf(TransferKind::Copy), filled(store, 64, 7), "here");
  EXPECT_EQ(device.copier, std::this_thread::get_id());
}

TEST(Transfers, TakeOneQueueForEachSlotAndKeepTheSourceAsItWas) {
  for (std::size_t bytes : {std::size_t{3}, backgroundTransferBytes}) {
    LazyDevice device;
    TensorStore store(device);
    std::size_t before = device.queues;
    Tensor source = filled(store, bytes, 0);
    for (std::uint8_t round = 0; round < 5; ++round) {
      std::vector<Tensor> tokens;
      for (TransferKind kind : {TransferKind::Copy, TransferKind::Copy, TransferKind::Permute})
        tokens.push_back(store.start(0, transferOf(kind), source, "here"));
      dispatch(store, 0, source);
      for (const Tensor& token : tokens) {
        store.done(token);
        EXPECT_EQ(store.download(token).data, Bytes(bytes, round));
      }
    }
    EXPECT_EQ(device.queues - before, 3U);
    EXPECT_EQ(store.counters().copiedBytes, 0U);
  }
}

/// Each replica adds one to its number, and sums that over all of them, ten times.
void reduceOnLazyDevices(std::size_t bytes, std::optional<unsigned> faulty) {
  Collectives collectives(3);
  std::array<LazyDevice, 3> devices;
  std::deque<TensorStore> stores;
  for (unsigned replica = 0; replica < 3; ++replica)
    stores.emplace_back(devices[replica], Setting{&collectives, replica});
  collectives.runReplicas([&](unsigned replica) {
    TensorStore& store = stores[replica];
    Tensor own = filled(store, bytes, replica);
    for (int round = 0; round < 10; ++round) {
      dispatch(store, replica == faulty && round == 4, own);
      Tensor sum = store.start(0, transferOf(TransferKind::AllReduce), own, "here");
      store.done(sum);
      EXPECT_EQ(store.download(sum).data, Bytes(bytes, 6 + 3 * round));
    }
  });
}

TEST(Collectives, WaitForAsynchronousDevicesAndReportTheirFaults) {
  for (std::size_t bytes : {std::size_t{3}, backgroundTransferBytes}) {
    reduceOnLazyDevices(bytes, std::nullopt);
    EXPECT_THAT([&] { reduceOnLazyDevices(bytes, 1); },
                ThrowsMessage<ExecutionError>(testing::StrEq("replica 1: kernel: fault")));
  }
}

TEST(Executor, AnUnreportedFaultComesBeforeALaterError) {
  module::ModuleT module = module::moduleWithCode(
      {Allocate, 0, I8, 0, 0, Dispatch, 1, 0, 0, 1, 0, 0, Assert, 0, 0, Return, 0, 0});
  LazyDevice device;
  Executor executor(module, device);
  EXPECT_THAT([&] { executor.execute(findFunction(module, "main"), {}); },
              ThrowsMessage<ExecutionError>(testing::StrEq("here: fault")));
}

TEST(Timeline, TheProfilePrefersTheClockOfTheDevice) {
  struct ClockedDevice : LazyDevice {
    void launch(Queue queue, const Launch&) override {
      enqueue(queue, [this] { seconds += step *= 3; });
    }
    std::optional<double> kernelSeconds(Queue) override { return seconds; }
    double seconds = 0, step = 1;
  } device;
  module::ModuleT module;
  module.kernels.emplace_back(std::make_unique<module::KernelT>())->name = "k";
  Timeline timeline(module, false);
  TensorStore store(device, {.timeline = &timeline});
  Tensor tensor = filled(store, 1, 0);
  dispatch(store, 0, tensor);
  dispatch(store, 0, tensor);
  EXPECT_THAT(timeline.profile(), HasSubstr(R"("k": 6000000.000)"));
  EXPECT_EQ(store.kernelSeconds(), 12);
}

} // namespace
} // namespace irfarm::runtime
