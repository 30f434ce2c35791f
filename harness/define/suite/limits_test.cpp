#include "harness/define/suite/limits.h"
#include "harness/define/suite/suite_fixture.h"

#include <fmt/format.h>

namespace irfarm::suite {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

/// `text`, so often, with its number for any {0}.
std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t number = 0; number < count; ++number)
    all += fmt::format(fmt::runtime(text), number);
  return all;
}

class Limits : public SuiteFixture {
protected:
  const std::string workload = "[[workloads]]\nname = 'w'\ngenerate = ['true']\n";
};

TEST_F(Limits, HoldForAFileWithoutAnEnd) {
  EXPECT_EQ(errorOf([] { loadSuite("/dev/zero", ""); }),
            "/dev/zero is larger than 16 MiB, the limit for a suite");
  write("db.json");
  fs::resize_file(folder / "db.json", limits::compileCommandsBytes + 1);
  EXPECT_THAT(refusal("[[workloads]]\nname = 'w'\ncompile_commands = 'db.json'"),
              HasSubstr("db.json is larger than 256 MiB"));
}

TEST_F(Limits, NoKeyOverflowsTheStack) {
  EXPECT_EQ(refusal(repeated("a.", 50'000) + "a = 1"),
            "s.toml:1: the line has over 5000 dots; break it");
  const std::string longest = repeated("a.", limits::dotsOnLine) + "a";
  EXPECT_THAT(refusal(fmt::format("[{0}]\n{0} = 1", longest)), HasSubstr("a: unknown key"));
  EXPECT_THAT(refusal("deep = " + std::string(300, '[')), HasSubstr("nested value depth of 256"));
}

TEST_F(Limits, DotsInTextAreNoKeys) {
  const std::string dots(2000, '.');
  EXPECT_EQ(load(fmt::format("{0}command = ['{1}', \"\"\"\n{1}\"\"\"] # {1}", workload, dots))
                .workloads[0]
                .command,
            Command(2, dots));
}

TEST_F(Limits, AreNamed) {
  EXPECT_THAT(refusal(repeated("[[a]]\n", limits::tables + 1)),
              HasSubstr("s.toml:100001: the file has over 100000 [[tables]]"));
  EXPECT_THAT(refusal(workload + repeated("[[subjects]]\nname = '{0}'\n", limits::subjects + 1)),
              HasSubstr("subjects: a suite may list 1000 at most"));
  EXPECT_EQ(refusal("name = '" + std::string(limits::nameBytes + 1, 'a') + "'\n" + workload),
            "s.toml:1: name: is longer than 4096 bytes");
  const std::string message =
      refusal(fmt::format("{}params.a = '{}'\ncommand = ['{}']", workload,
                          std::string(100'000, 'a'), repeated("{{a}}", 100'000)));
  EXPECT_EQ(message, "s.toml:5: command: it expands to over 8 MiB");
}

TEST_F(Limits, ARefusalStaysShort) {
  EXPECT_THAT(refusal(workload + repeated("key{0} = 1\n", 30)), EndsWith("and 10 more errors"));
  const std::string files = "[[workloads]]\nname = 'w'\nfiles = [";
  EXPECT_THAT(refusal(files + repeated("{{key{0} = 1}},", 1000) + "]"),
              EndsWith("\nchecking stopped after 200 errors"));
  const std::string message = refusal(workload + "metric = '" + std::string(100'000, 'z') + "'");
  EXPECT_LT(message.size(), 3000U);
  EXPECT_THAT(message, EndsWith("choose from: cpu, wall, device, instructions, cycles"));
}

} // namespace
} // namespace irfarm::suite
