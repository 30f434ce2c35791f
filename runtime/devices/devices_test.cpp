#include "runtime/devices/device.h"
#include "runtime/module/test_modules.h"

#include <gmock/gmock.h>

namespace irfarm::runtime {
namespace {

using Bytes = std::vector<std::uint8_t>;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(HostDevice, AnEventOrdersWorkAcrossQueues) {
  module::ModuleT module = module::moduleWithCode({});
  std::unique_ptr<Device> device = openDevice(module);
  Queue first = device->createQueue();
  Queue second = device->createQueue();
  BufferRef source = device->allocate(4);
  BufferRef target = device->allocate(4);
  device->upload(first, Bytes{1, 2, 3, 4}, source, 0);
  device->upload(first, Bytes{9}, source, 2);
  device->wait(second, device->record(first));
  device->copy(second, source, target, 4);
  Bytes result(3);
  device->download(second, target, 1, result);
  device->synchronize(device->record(second));
  EXPECT_EQ(result, (Bytes{2, 9, 4}));
}

TEST(Device, RefusesModulesForOtherMachines) {
  module::ModuleT module = module::moduleWithCode({});
  module.kernels.push_back(std::make_unique<module::KernelT>());
  auto open = [&] { openDevice(module); };
  EXPECT_THAT(open, ThrowsMessage<module::InputError>(HasSubstr("is for none, and this machine")));
  module.target = "abacus";
  EXPECT_THAT(open, ThrowsMessage<module::InputError>(HasSubstr("target 'abacus'")));
}

TEST(Device, TheGridRoundsUp) {
  using Scalars = std::vector<std::uint64_t>;
  module::KernelT kernel;
  EXPECT_EQ(workgroupCount(kernel, {}), 1U);
  kernel.grid = {{0, 16}, {2, 4}};
  EXPECT_EQ(workgroupCount(kernel, Scalars{33, 99, 8}), 6U);
  EXPECT_EQ(workgroupCount(kernel, Scalars{33, 99, 0}), 0U);
  EXPECT_THROW(workgroupCount(kernel, Scalars{33}), module::InputError);
  kernel.reduced = {1};
  kernel.grain = 4;
  EXPECT_EQ(workgroupCount(kernel, Scalars{33, 99, 8}), 149U);
  EXPECT_EQ(workgroupCount(kernel, Scalars{33, 0, 8}), 2U);
  EXPECT_EQ(workgroupCount(kernel, Scalars{33, 99, 0}), 0U);
}

} // namespace
} // namespace irfarm::runtime
