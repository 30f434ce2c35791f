#include "runtime/module/test_modules.h"

#include <gmock/gmock.h>

namespace irfarm::module {
namespace {

using enum Opcode;
using testing::HasSubstr;

std::string problemWith(const ModuleT& module) {
  try {
    deserialize(serialize(module));
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::string problemWith(std::initializer_list<TestWord> code) {
  return problemWith(moduleWithCode(code));
}

TEST(Module, SurvivesARoundTrip) {
  std::string bytes = serialize(moduleWithCode({Scalar, 3, 1, 2, Return, 0, 0}));
  EXPECT_EQ(serialize(deserialize(bytes)), bytes);
}

TEST(Module, EveryTruncationAndEveryFlippedBitIsRefused) {
  std::string bytes = serialize(moduleWithCode({Return, 0, 0}));
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_THROW(deserialize(bytes.substr(0, at)), InputError) << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << bit);
      EXPECT_THROW(deserialize(damaged), InputError) << at;
    }
  }
}

TEST(Module, ExtentsMustBeAligned) {
  ModuleT module = moduleWithCode({Return, 0, 0});
  ConstantT& constant = *module.constants.emplace_back(std::make_unique<ConstantT>());
  constant.type = std::make_unique<TypeT>(TypeT{.is_tensor = true, .shape = {1}});
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(Module::Pack(builder, &module));
  std::uint8_t* bytes = builder.GetBufferPointer();
  // Four bytes on, the extent's low half reads as a length of one.
  const auto* type =
      reinterpret_cast<const flatbuffers::Table*>(GetModule(bytes)->constants()->Get(0)->type());
  bytes[type->GetAddressOf(Type::VT_SHAPE) - bytes] += 4;
  EXPECT_THAT(
      [&] { deserialize(withHeader({reinterpret_cast<const char*>(bytes), builder.GetSize()})); },
      testing::ThrowsMessage<InputError>(HasSubstr("malformed")));
}

TEST(Module, AConstantMustFitItsType) {
  ModuleT module = moduleWithCode({Return, 0, 0});
  ConstantT& constant = *module.constants.emplace_back(std::make_unique<ConstantT>());
  constant.type = std::make_unique<TypeT>();
  constant.data = {1, 2};
  EXPECT_THAT(problemWith(module), HasSubstr("size does not match"));
}

TEST(Module, ATransferMustBeOfAKnownKind) {
  ModuleT module = moduleWithCode({Return, 0, 0});
  module.transfers = {{TransferKind::MAX, Combiner::MAX, 0, 0, -1}};
  EXPECT_EQ(problemWith(module), "");
  module.transfers = {{TransferKind::Copy, static_cast<Combiner>(9), 0, 0, -1}};
  EXPECT_THAT(problemWith(module), HasSubstr("unknown kind"));
}

TEST(Module, ByteSizeChecksItsExtents) {
  using Shape = std::vector<std::int64_t>;
  EXPECT_EQ(byteSize(Element::F16, Shape{3, 5}), 30U);
  EXPECT_EQ(byteSize(Element::F64, Shape{INT64_MAX, 0}), 0U);
  EXPECT_THROW(byteSize(Element::F64, Shape{INT64_MAX}), InputError);
  EXPECT_THROW(byteSize(Element::I1, Shape{0, -2}), InputError);
}

TEST(Bytecode, OperandsMustBeInRange) {
  EXPECT_THAT(problemWith({99}), HasSubstr("opcode 99"));
  EXPECT_THAT(problemWith({MoveScalar, 0, 4}), HasSubstr("scalar register 4 is not below 4"));
  EXPECT_THAT(problemWith({Free, 7}), HasSubstr("tensor register 7"));
  EXPECT_THAT(problemWith({Allocate, 0, 9, 0, 0}), HasSubstr("element type 9"));
  EXPECT_THAT(problemWith({Allocate, 0, 0, 1, 9, 0}), HasSubstr("scalar register 9"));
  EXPECT_THAT(problemWith({Binary, 0, 99, 0, 0, 0}), HasSubstr("scalar operation 99"));
  EXPECT_THAT(problemWith({Opcode::Constant, 0, 0}), HasSubstr("constant 0"));
  EXPECT_THAT(problemWith({Dispatch, 0, 0, 0, 0, 0}), HasSubstr("kernel 0"));
  EXPECT_THAT(problemWith({Call, 1, 0, 0, 0, 0}), HasSubstr("function 1"));
  EXPECT_THAT(problemWith({Assert, 0, 1}), HasSubstr("message 1"));
}

TEST(Bytecode, ControlStaysOnInstructions) {
  EXPECT_EQ(problemWith({Jump, 2, Return, 0, 0}), "");
  EXPECT_THAT(problemWith({Jump, 3, Return, 0, 0}), HasSubstr("inside an instruction"));
  EXPECT_THAT(problemWith({Jump, 2}), HasSubstr("jump target 2"));
  EXPECT_THAT(problemWith({Free, 0}), HasSubstr("runs off the end"));
  EXPECT_THAT(problemWith({Scalar, 0}), HasSubstr("cut short"));
}

TEST(Bytecode, ListsMatchSignatures) {
  EXPECT_THAT(problemWith({Return, 1, 0, 0}), HasSubstr("signature"));
  EXPECT_THAT(problemWith({Call, 0, 0, 0, 0, 1, 0, Return, 0, 0}), HasSubstr("signature"));
}

} // namespace
} // namespace irfarm::module
