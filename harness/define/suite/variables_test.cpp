#include "harness/define/suite/suite_fixture.h"
#include "harness/define/suite/variables.h"

namespace irfarm::suite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Variables variables{{"opt", Value{{"my opt"}}},
                          {"raw", Value{{"{opt}"}}},
                          {"flags", Value{{"-a", "-b"}, true}},
                          {"none", Value{{}, true}}};

TEST(Variables, ExpandsWordsAndLists) {
  EXPECT_THAT(expand({"{opt}", "{flags}", "{none}", "", "-x={opt}/{opt}"}, variables),
              ElementsAre("my opt", "-a", "-b", "", "-x=my opt/my opt"));
}

TEST(Variables, KeepsDoubledBracesAndValues) {
  EXPECT_THAT(expand({"{{opt}}", "{{{opt}}}", "cse{{a=1}", "{raw}"}, variables),
              ElementsAre("{opt}", "{my opt}", "cse{a=1}", "{opt}"));
}

TEST(Variables, ExplainsEachMistake) {
  const auto fault = [](const char* word) { return errorOf([&] { expand({word}, variables); }); };
  EXPECT_THAT(fault("{otp_}x{flag}"), HasSubstr("unknown variable {otp_}"));
  EXPECT_THAT(fault("{flag}"), HasSubstr("did you mean 'flags'?"));
  EXPECT_THAT(fault("{opt"), HasSubstr("no closing brace"));
  EXPECT_THAT(fault("-{flags}"), HasSubstr("must stand alone"));
  EXPECT_THAT(fault("${HOME}"), HasSubstr("${{HOME}}"));
  EXPECT_THAT(fault("inline{max-iterations=2}"), HasSubstr("{{max-iterations=2}}"));
}

TEST(Variables, MentionsIgnoresLiteralBraces) {
  EXPECT_TRUE(mentions({"a", "--out={metrics}"}, "metrics"));
  EXPECT_FALSE(mentions({"{{metrics}}", "metrics", "{metrics_2}", "{metrics"}, "metrics"));
}

} // namespace
} // namespace irfarm::suite
