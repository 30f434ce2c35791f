#include "runtime/executor/executor.h"

#include "runtime/executor/scalar_ops.h"
#include "runtime/module/test_modules.h"

#include <gmock/gmock.h>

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

} // namespace
} // namespace irfarm::runtime
