#include "runtime/npy/npy.h"

#include <gmock/gmock.h>

namespace irfarm::runtime {
namespace {

using module::Element;
using module::InputError;
using namespace std::string_literals;

std::string version2(const std::string& header, const std::string& data) {
  return "\x93NUMPY\x02\x00"s + static_cast<char>(header.size()) + "\0\0\0"s + header + data;
}

TEST(Npy, SurvivesARoundTrip) {
  for (const Array& array : {Array{Element::I16, {2}, {1, 2, 3, 4}}, Array{Element::I1, {}, {1}},
                             Array{Element::F64, {3, 0}, {}}}) {
    std::string bytes = encodeNpy(array);
    EXPECT_EQ((bytes.size() - array.data.size()) % 64, 0U);
    EXPECT_EQ(decodeNpy(bytes), array);
  }
}

TEST(Npy, ReadsBigEndianFortranOrderInVersion2) {
  Array array = decodeNpy(version2(R"({"shape":(2,3),"fortran_order":True,"descr":">i2"})",
                                   "\0\1\0\4\0\2\0\5\0\3\0\6"s));
  EXPECT_EQ(formatElements(array), "[[1, 2, 3], [4, 5, 6]]");
}

TEST(Npy, RefusesEveryTruncation) {
  std::string bytes = encodeNpy({Element::I8, {3}, {1, 2, 3}});
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decodeNpy(bytes.substr(0, size)), InputError) << size;
}

TEST(Npy, RefusesMalformedHeaders) {
  for (const char* header :
       {"{}", "{'descr': '|u1', 'fortran_order': False, 'shape': ()}",
        "{'descr': [('a', '|i1')], 'fortran_order': False, 'shape': ()}",
        "{'descr': '|i1', 'fortran_order': False, 'shape': (1,",
        "{'descr': '|i1', 'fortran_order': true, 'shape': (1,)}",
        "{'descr': '|i1', 'fortran_order': False, 'shape': (-1, -1)}",
        "{'descr': '|i1', 'fortran_order': False, 'shape': (99999999999999999999,)}"})
    EXPECT_THROW(decodeNpy(version2(header, "x")), InputError) << header;
}

TEST(Npy, NamesItsLimits) {
  auto refuses = [](const std::string& bytes, const char* cause) {
    EXPECT_THAT([&] { decodeNpy(bytes); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  Array array{Element::I8, std::vector<std::int64_t>(64, 1), {7}};
  EXPECT_EQ(decodeNpy(encodeNpy(array)), array);
  array.shape.push_back(1);
  refuses(encodeNpy(array), "more than 64 dimensions");
  refuses("\x93NUMPY\x02\0\0\0\1\0"s, "more than 65535 bytes");
  refuses(version2("{'descr': '\x1b[2J'}", ""), "dtype '?[2J'");
}

TEST(Array, PrintsHalvesAndElidesLongDimensions) {
  EXPECT_EQ(formatElements({Element::F16, {3}, {0, 0xbe, 1, 0, 0, 0x7c}}),
            "[-1.5, 5.9605e-08, inf]");
  EXPECT_EQ(formatElements({Element::I8, {1001}, std::vector<std::uint8_t>(1001, 7)}),
            "[7, 7, 7, ..., 7, 7, 7]");
}

} // namespace
} // namespace irfarm::runtime
