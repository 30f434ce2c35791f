// The cuda device on the fake driver, with hand-written kernels as twins.

#include "compiler/codegen/simt_test_kernels.h"
#include "runtime/devices/cuda_kernels.h"

#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <gmock/gmock.h>
#include <thread>

namespace irfarm::compiler {
namespace {

using namespace runtime;
using Bytes = std::vector<std::uint8_t>;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Adds one to each word. A word of 13 makes it fault, and leave a counter set.
constexpr const char* increment = R"(%old = load i32, ptr addrspace(1) %mine
    %new = add i32 %old, 1
    store i32 %new, ptr addrspace(1) %mine
    %unlucky = icmp eq i32 %old, 13
    br i1 %unlucky, label %fail, label %done
  fail:
    store i32 1, ptr addrspace(1) %scratch
    store i32 2, ptr addrspace(1) %fault
    br label %done
  done:)";

constexpr std::string_view ptx =
    ".version 7.0\n.visible .entry k(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d)";

TEST(NoCudaDriver, IsAnInputError) {
  if (dlopen("libcuda.so.1", RTLD_NOW))
    GTEST_SKIP() << "it needs a GPU's driver to be absent";
  module::ModuleT module;
  module.target = "cuda";
  EXPECT_THAT([&] { openDevice(module); },
              ThrowsMessage<module::InputError>(HasSubstr("has no NVIDIA driver")));
}

class Cuda : public testing::Test {
protected:
  void SetUp() override {
    // The loader then gives this one to whoever asks for libcuda.so.1.
    ASSERT_TRUE(dlopen(IRFARM_BIN_DIR "/../fake-cuda/libcuda.so.1", RTLD_NOW)) << dlerror();
    module = simtModule(increment, 32);
    std::ofstream(file, std::ios::binary) << module::serialize(module);
    set("IRFARM_FAKE_CUDA_TWIN", file);
    set("CUDA_VISIBLE_DEVICES", "0");
    module.target = "cuda";
    module.architecture = "sm_75";
    module.kernels[0]->reduced = {0};
    module.kernels[0]->grid.clear();
    setPtx(ptx);
  }

  void TearDown() override {
    device.reset();
    std::filesystem::remove(file);
    for (const char* variable : variables)
      unsetenv(variable);
  }

  void set(const char* variable, const std::string& value) {
    variables.push_back(variable);
    setenv(variable, value.c_str(), 1);
  }

  void setPtx(std::string_view text) {
    module.image.assign(text.begin(), text.end());
    module.image.push_back(0);
  }

  Queue open() {
    device.reset();
    device = openDevice(module);
    return device->createQueue();
  }

  void expectRefusal(const std::string& reason, unsigned ordinal = 0) {
    EXPECT_THAT([&] { openDevice(module, ordinal); },
                ThrowsMessage<module::InputError>(HasSubstr(reason)));
  }

  BufferRef filled(Queue queue, std::uint32_t value) {
    Words words(32, value);
    BufferRef buffer = device->allocate(128);
    device->upload(queue, {reinterpret_cast<std::uint8_t*>(words.data()), 128}, buffer, 0);
    return buffer;
  }

  void launch(Queue queue, const BufferRef& buffer, std::string_view label = "here",
              std::uint64_t workgroups = 1) {
    device->launch(queue, {0, {&buffer, 1}, {&workgroups, 1}, label});
  }

  void finish(Queue queue) { device->synchronize(device->record(queue)); }

  Words read(Queue queue, const BufferRef& buffer) {
    result.resize(32);
    device->download(queue, buffer, 0, {reinterpret_cast<std::uint8_t*>(result.data()), 128});
    finish(queue);
    return result;
  }

  std::string file = testing::TempDir() + "irfarm-twin-" + std::to_string(getpid());
  std::vector<const char*> variables;
  module::ModuleT module;
  Words result;
  std::unique_ptr<Device> device;
};

TEST_F(Cuda, OnlyAWaitOrdersQueues) {
  for (bool waits : {false, true}) {
    set("IRFARM_FAKE_CUDA_POOLS", waits ? "0" : "1");
    Queue first = open();
    Queue second = device->createQueue();
    BufferRef target = device->allocate(256);
    BufferRef source = filled(first, 5);
    launch(first, source);
    if (waits)
      device->wait(second, device->record(first));
    BufferRef half = device->window(target, 128, 128);
    device->copy(second, source, half, 128);
    // Unfinished work keeps both.
    source.reset();
    target.reset();
    EXPECT_EQ(read(second, half) == Words(32, 6), waits);
  }
}

TEST_F(Cuda, AnUploadIsDoneWithItsSource) {
  Queue queue = open();
  Bytes sent(9 << 20);
  std::ranges::generate(sent, [next = 0]() mutable { return next++ % 251; });
  Bytes source = sent;
  BufferRef buffer = device->allocate(sent.size() + 3);
  device->upload(queue, source, buffer, 3);
  std::ranges::fill(source, 0);
  device->download(queue, buffer, 3, source);
  finish(queue);
  EXPECT_TRUE(source == sent);
}

TEST_F(Cuda, AFaultIsThrownOnceByTheFirstWaitThatCoversIt) {
  Queue queue = open();
  Queue other = device->createQueue();
  BufferRef sound = filled(queue, 1);
  launch(queue, sound, "first");
  Event before = device->record(queue);
  launch(queue, filled(queue, 13), "second");
  launch(queue, sound, "third");
  device->wait(other, device->record(queue));
  device->synchronize(before);
  EXPECT_THAT([&] { finish(other); },
              ThrowsMessage<ExecutionError>("second: integer division by zero"));
  EXPECT_THAT(read(queue, sound), Each(3U));
}

TEST_F(Cuda, TimesKernelsWithoutTheirLaunch) {
  Queue queue = open();
  Queue other = device->createQueue();
  BufferRef buffer = filled(queue, 100);
  for (std::uint64_t workgroups : {2, 30}) {
    finish(queue);
    launch(queue, buffer, "here", workgroups);
  }
  finish(queue);
  EXPECT_NEAR(*device->kernelSeconds(queue), 32e-6, 1e-9);
  EXPECT_EQ(device->kernelSeconds(other), 0.0);
}

TEST_F(Cuda, WaitsDoNotSpin) {
  auto* spins = reinterpret_cast<std::uint64_t (*)()>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "irfarmFakeSpins"));
  ASSERT_TRUE(spins);
  std::uint64_t before = spins();
  Queue queue = open();
  BufferRef buffer = filled(queue, 1);
  // A kernel ends with a timed event, and a copy with a plain one.
  launch(queue, buffer);
  finish(queue);
  EXPECT_THAT(read(queue, buffer), Each(2U));
  buffer.reset();
  device.reset();
  EXPECT_EQ(spins(), before);

  // With the driver's defaults, both kinds of wait do.
  cuda::Gpu gpu(0);
  cuda::Gpu::Scope scope(gpu);
  gpu.driver.cuDevicePrimaryCtxSetFlags(gpu.device, 0);
  cuda::Event event = nullptr;
  gpu.driver.cuEventCreate(&event, 0);
  gpu.driver.cuEventSynchronize(event);
  gpu.driver.cuEventDestroy(event);
  cuda::Shared<cuda::Stream> stream = gpu.createStream();
  gpu.driver.cuStreamSynchronize(stream.get());
  EXPECT_EQ(spins(), before + 2);
}

TEST_F(Cuda, ALongQueueRecyclesItsEvents) {
  set("IRFARM_FAKE_CUDA_EVENTS", "2100");
  Queue queue = open();
  BufferRef buffer = filled(queue, 100);
  for (int number = 0; number < 3000; ++number)
    launch(queue, buffer);
  EXPECT_THAT(read(queue, buffer), Each(3100U));
}

TEST_F(Cuda, WaitsForMemoryBeforeItRunsOut) {
  set("IRFARM_FAKE_GPU_BYTES", "1000");
  Queue queue = open();
  for (int number = 0; number < 20; ++number)
    device->upload(queue, Bytes(1), device->allocate(600), 0);
  EXPECT_THAT(
      [&] { device->allocate(1001); },
      ThrowsMessage<ExecutionError>("out of memory on Fake GPU for a tensor of 1001 bytes"));
  EXPECT_NO_THROW(device->allocate(0));
}

TEST_F(Cuda, ThreadsShareIt) {
  Queue first = open();
  BufferRef shared = filled(first, 20);
  Event ready = device->record(first);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      Queue queue = device->createQueue();
      device->wait(queue, ready);
      for (int round = 0; round < 50; ++round) {
        BufferRef own = device->allocate(128);
        device->copy(queue, shared, own, 128);
        launch(queue, own);
        Bytes low(1);
        device->download(queue, own, 0, low);
        finish(queue);
        EXPECT_EQ(low[0], 21);
      }
    });
}

TEST_F(Cuda, AStickyErrorNamesAKernelAndLasts) {
  Queue queue = open();
  launch(queue, device->allocate(8), "small");
  EXPECT_THAT([&] { finish(queue); },
              ThrowsMessage<ExecutionError>(testing::MatchesRegex(
                  "small or later: the GPU has failed.*CUDA_ERROR_ILLEGAL_ADDRESS.*")));
  EXPECT_THAT([&] { device->allocate(8); },
              ThrowsMessage<ExecutionError>(HasSubstr("cannot use it again")));
}

// The fake aborts if a handle leaks.
TEST_F(Cuda, EveryCallMayFail) {
  int failures = 0;
  for (bool failed = true; failed; failures += failed) {
    set("IRFARM_FAKE_CUDA_FAIL", "* 801 " + std::to_string(failures + 1));
    try {
      Queue queue = open();
      Queue other = device->createQueue();
      BufferRef buffer = filled(queue, 1);
      launch(queue, buffer);
      device->wait(other, device->record(queue));
      BufferRef copy = device->allocate(128);
      device->copy(other, buffer, copy, 128);
      EXPECT_THAT(read(other, copy), Each(2U));
      failed = false;
    } catch (const std::runtime_error& error) {
      ASSERT_THAT(error.what(), HasSubstr("CUDA_ERROR_NOT_SUPPORTED"));
    }
  }
  EXPECT_GT(failures, 45);
}

TEST_F(Cuda, ExplainsWhatTheMachineLacks) {
  set("IRFARM_FAKE_GPUS", "4");
  set("CUDA_VISIBLE_DEVICES", "3,GPU-2222,7,0");
  EXPECT_NO_THROW(openDevice(module, 1));
  expectRefusal("needs 3 GPUs here, but 2 are visible", 2);
  set("IRFARM_FAKE_CUDA_FAIL", "cuModuleLoadDataEx 222");
  expectRefusal("the driver, for CUDA 13.0, is too old");
  module.architecture = "sm_100";
  expectRefusal("needs sm_100 or later, and Fake GPU is sm_90");
  set("IRFARM_FAKE_CUDA_FAIL", "cuInit 803");
  expectRefusal("does not start: CUDA error 803");
  set("IRFARM_FAKE_CUDA_FAIL", "");
  set("CUDA_VISIBLE_DEVICES", "");
  expectRefusal("no GPU is visible");
  set("IRFARM_FAKE_CUDA_VERSION", "10020");
  expectRefusal("is for CUDA 10.2; it must be 11.2 or later");
}

TEST_F(Cuda, ExplainsABadImage) {
  setPtx(".version 7.0 .entry k(.param .u64 a)");
  Queue queue = open();
  EXPECT_THAT([&] { launch(queue, device->allocate(128)); },
              ThrowsMessage<ExecutionError>(HasSubstr("cuLaunchKernel failed")));
  setPtx(".version 7.0");
  expectRefusal("k is missing");
  module.kernels[0]->unit = 1;
  expectRefusal("k is in PTX unit 1 of 1");
  setPtx("nonsense");
  expectRefusal("(CUDA_ERROR_INVALID_PTX)\nline 1: there is no .version");
  module.image.pop_back();
  expectRefusal("does not end in a NUL");
}

#ifdef IRFARM_PTXAS
TEST_F(Cuda, PtxasAcceptsTheDevicesOwnKernel) {
  std::ofstream(file) << cuda::holdPtx;
  std::string command = "'" IRFARM_PTXAS "' --gpu-name sm_90 -o /dev/null '" + file + "'";
  EXPECT_EQ(std::system(command.c_str()), 0); // NOLINT(bugprone-command-processor)
}
#endif

} // namespace
} // namespace irfarm::compiler
