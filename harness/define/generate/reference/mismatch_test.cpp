#include <bit>
#include <cmath>
#include <limits>

#include <gmock/gmock.h>

#include "harness/define/generate/reference/npy.h"
#include "harness/define/generate/testing.h"

namespace irfarm::generate {
namespace {

using testing::HasSubstr;
using testing::Optional;
using namespace std::string_literals;

std::string npyOf(std::string_view type, const Extents& shape, std::vector<std::int64_t> values) {
  const TempFolder folder;
  Dense tensor(shape);
  tensor.values = std::move(values);
  writeNpy(folder.path() / "a.npy", elementType(type), tensor);
  return readFile(folder.path() / "a.npy");
}

std::string scalarOf(std::string_view type, std::uint64_t bits) {
  std::string bytes = npyOf(type, {}, {});
  for (std::size_t byte = 0; byte < elementType(type).bytes; ++byte)
    bytes.push_back(static_cast<char>(bits >> (8 * byte)));
  return bytes;
}

std::string f32Of(float value) { return scalarOf("f32", std::bit_cast<std::uint32_t>(value)); }

std::string withHeader(const std::string& header) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header;
}

std::optional<std::string> mismatch(const std::string& expected, const std::string& actual) {
  const TempFolder folder;
  writeFile(folder.path() / "expected.npy", expected);
  writeFile(folder.path() / "actual.npy", actual);
  return findMismatch(folder.path() / "expected.npy", folder.path() / "actual.npy");
}

TEST(Mismatch, NamesTheFirstWrongElementInEveryType) {
  for (const ElementType& type : elementTypes()) {
    const std::string expected = npyOf(type.name, {2, 3}, {0, 1, 2, -31, 4, 5});
    EXPECT_EQ(mismatch(expected, expected), std::nullopt);
    EXPECT_EQ(mismatch(expected, npyOf(type.name, {2, 3}, {0, 1, 2, -30, 4, 6})),
              "element [1, 0] is -30, expected -31 (2 of 6 wrong)");
  }
}

TEST(Mismatch, IntegersAreExact) {
  const std::int64_t large = std::int64_t{1} << 60;
  EXPECT_NE(mismatch(npyOf("i64", {1}, {large}), npyOf("i64", {1}, {large + 1})), std::nullopt);
}

TEST(Mismatch, AllowsRoundingOnly) {
  EXPECT_EQ(mismatch(f32Of(1000), f32Of(std::nextafter(1000.0F, 0.0F))), std::nullopt);
  EXPECT_EQ(mismatch(f32Of(0), f32Of(-0.0F)), std::nullopt);
  EXPECT_NE(mismatch(f32Of(1000), f32Of(1000.01F)), std::nullopt);
}

TEST(Mismatch, NonFiniteValuesMatchOnlyThemselves) {
  const float infinity = std::numeric_limits<float>::infinity();
  const std::vector<std::vector<std::string>> groups{
      {f32Of(1), f32Of(infinity), f32Of(-infinity), f32Of(NAN)},
      {scalarOf("f16", 0x7bff), scalarOf("f16", 0x7c00), scalarOf("f16", 0xfc00),
       scalarOf("f16", 0x7e00)}};
  for (const auto& values : groups)
    for (const std::string& expected : values)
      for (const std::string& actual : values)
        EXPECT_EQ(mismatch(expected, actual).has_value(), expected != actual);
  EXPECT_EQ(mismatch(f32Of(NAN), f32Of(-NAN)), std::nullopt);
}

TEST(Mismatch, NamesTypeAndShape) {
  const std::string expected = npyOf("f32", {2, 1}, {0, 0});
  EXPECT_EQ(mismatch(expected, npyOf("i32", {2, 1}, {0, 0})),
            "the element type is i32, expected f32");
  EXPECT_EQ(mismatch(expected, npyOf("f32", {2}, {0, 0})), "the shape is (2,), expected (2, 1)");
}

TEST(Mismatch, RefusesEveryTruncation) {
  const std::string whole = npyOf("f32", {2}, {1, 2});
  for (std::size_t length = 0; length < whole.size(); ++length)
    EXPECT_THAT(mismatch(whole, whole.substr(0, length)), Optional(HasSubstr("actual.npy is ")))
        << length;
  EXPECT_THAT(mismatch(whole, whole + "x"), Optional(HasSubstr("too long")));
}

TEST(Mismatch, ReadsOtherWritersHeaders) {
  const std::string header = R"({"shape":(1,1),"fortran_order":False,"descr":"<i4"})";
  const std::string expected = npyOf("i32", {1, 1}, {7});
  EXPECT_EQ(mismatch(expected, withHeader(header) + "\7\0\0\0"s), std::nullopt);
  const std::string version2 = "\x93NUMPY\2\0"s + static_cast<char>(header.size()) + "\0\0\0"s;
  EXPECT_EQ(mismatch(expected, version2 + header + "\7\0\0\0"s), std::nullopt);
}

TEST(Mismatch, NamesABadHeader) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{}", "damaged header"},
      {"{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "damaged header"},
      {"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "damaged"},
      {"{'descr': '>f4', 'fortran_order': False, 'shape': ()}", "element type '>f4'"}};
  for (const auto& [header, fault] : cases)
    EXPECT_THAT(mismatch(f32Of(1), withHeader(header)), Optional(HasSubstr(fault)));
}

TEST(Mismatch, BlamesTheSubjectOnlyForItsOwnFile) {
  const TempFolder folder;
  const fs::path good = folder.path() / "good.npy", absent = folder.path() / "absent.npy";
  writeFile(good, f32Of(1));
  EXPECT_THAT(findMismatch(good, absent), Optional(HasSubstr("absent.npy cannot be read")));
  EXPECT_THAT(findMismatch(good, folder.path()), Optional(HasSubstr("cannot be read")));
  EXPECT_THROW(findMismatch(absent, good), std::runtime_error);
}

TEST(Half, HoldsEveryExactWholeNumber) {
  const ElementType& half = elementType("f16");
  for (int value = -2048; value <= 2048; ++value)
    ASSERT_EQ(decodeFloat(half, encodeWhole(half, value)), value);
  EXPECT_EQ(encodeWhole(half, -3), 0xc200U);
  EXPECT_EQ(decodeFloat(half, 1), 0x1p-24);
}

} // namespace
} // namespace irfarm::generate
