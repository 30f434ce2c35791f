#include "harness/define/suite/suite_fixture.h"
#include "harness/lab/cluster/batch_script.h"

namespace irfarm::cluster {
namespace {

using testing::HasSubstr;
using testing::Not;

Profile load(std::string_view text) {
  const TempFolder folder;
  writeFile(folder.path() / "p.toml", text);
  return loadProfile(folder.path() / "p.toml");
}

std::string script(std::string_view profile, std::vector<std::string> arguments = {"run"}) {
  return batchScript(load(profile), {"job", std::move(arguments), "/logs"});
}

TEST(Profile, ReadsTimeInSlurmsSpellingsAndOurs) {
  const std::map<std::string, std::uint64_t> minutes{
      {"30", 30},       {"'30'", 30},        {"'10:30'", 11},        {"'01:30:00'", 90},
      {"'2-0'", 2880},  {"'1-02:03'", 1563}, {"'1-00:00:01'", 1441}, {"'90s'", 2},
      {"'1h 30m'", 90}, {"'2 days'", 2880},  {"'UNLIMITED'", 0}};
  for (const auto& [text, expected] : minutes)
    EXPECT_EQ(load("time = " + text).minutes, expected) << text;
}

TEST(Profile, ReadsMemoryInSlurmsSpellingsAndOurs) {
  const std::map<std::string, std::uint64_t> mebibytes{
      {"4000", 4000}, {"'64G'", 65536}, {"'1.5GiB'", 1536}, {"'1 GB'", 954}, {"'1K'", 1}, {"0", 0}};
  for (const auto& [text, expected] : mebibytes)
    EXPECT_EQ(load("memory = " + text).memoryMiB, expected) << text;
}

TEST(Profile, NamesEachMistake) {
  const std::map<std::string, std::string> causes{
      {"partiton = 'a'", "did you mean 'partition'"},
      {R"(account = "a\n#SBATCH --uid=0")", "control character"},
      {"nodes = 0", "1 or more"},
      {"time = '1:2:3:4'", "not a time limit"},
      {"time = 1.5", "not a time limit"},
      {"time = 01:30:00", "put it in quotes"},
      {"memory = 'lots'", "not an amount of memory"},
      {"gpus_per_node = 'a100:many'", "not a count of GPUs"},
      {"modules = ['gcc; reboot']", "not a module's name"},
      {"modules = ['--force']", "not a module's name"},
      {"launcher = 'sron'", "did you mean 'srun'"},
      {"launcher = 'srun --mpi=pmi2'", R"(["srun", "--mpi=pmi2"])"},
      {"launcher = []", "must start with a program"},
      {"scratch = '/tmp/$(id)'", "no shell reads"},
      {"scratch = '${A:-b}'", "no shell reads"},
      {"scratch = 'tmp'", "absolute path"},
      {"extra = ['hetjob']", "not an option of sbatch"},
      {"extra = ['--wrap', 'id']", "replace the batch script"},
      {"extra = ['-t5']", "the key `time`"},
      {"extra = '--qos=high --exclusive'", "several options"}};
  for (const auto& [text, cause] : causes)
    EXPECT_THAT(suite::errorOf([&] { load("\n" + text); }),
                testing::AllOf(HasSubstr("p.toml:2: "), HasSubstr(cause)));
}

TEST(Profile, RefusesAFileWithoutAnEnd) {
  EXPECT_THAT(suite::errorOf([] { loadProfile("/dev/zero"); }), HasSubstr("larger than 1 MiB"));
}

TEST(Profile, ThoseThatShipLoad) {
  std::size_t count = 0;
  for (const auto& file : fs::directory_iterator(IRFARM_SOURCE_DIR "/configs/clusters"))
    count += loadProfile(file).minutes.has_value();
  EXPECT_GE(count, 2U);
}

TEST(BatchScript, TakesExtraOptionsAsPeopleWriteThem) {
  EXPECT_THAT(script(R"(extra = ["--exclusive", "--qos high", "-C", "a&b", '--comment="x # y"',
                                 "#SBATCH --nice", "--mail-type", "END"])"),
              HasSubstr("#SBATCH --exclusive\n#SBATCH --qos=high\n#SBATCH -C \"a&b\"\n"
                        "#SBATCH --comment=\"x # y\"\n#SBATCH --nice\n#SBATCH --mail-type=END\n"));
}

TEST(BatchScript, StopsBeforeTheTimeLimit) {
  EXPECT_THAT(script("time = '1h'"), HasSubstr("--signal=B:USR1@300\n"));
  EXPECT_THAT(script("time = '1h'"), HasSubstr(" run --deadline 3300s\n"));
  EXPECT_THAT(script("time = '1h'", {"run", "--deadline", "2h", "-x"}),
              HasSubstr(" run -x --deadline 3300s\n"));
  EXPECT_THAT(script("time = '1h'", {"run", "--deadline=2h"}),
              HasSubstr(" run --deadline 3300s\n"));
  EXPECT_THAT(script(""), Not(HasSubstr("--deadline")));
}

TEST(BatchScript, TheUsersOwnDeadlineIsFinal) {
  const std::string text = script("time = '1h'", {"run", "--deadline", "10m"});
  EXPECT_THAT(text, HasSubstr(" run --deadline 10m\n"));
  EXPECT_THAT(text, HasSubstr("--requeues 0 "));
}

TEST(BatchScript, NoArgumentStartsALine) {
  EXPECT_THAT(script("", {"run", "a\n#PBS -q 'b'"}), HasSubstr(R"($'a\x0a#PBS -q \x27b\x27')"));
}

TEST(BatchScript, NamesTheLogAsSlurmReadsIt) {
  EXPECT_THAT(batchScript({}, {.logFolder = "/100%j", .isSingleton = true}),
              testing::AllOf(HasSubstr("--output=/100%%j/slurm-%j.out\n"),
                             HasSubstr("--dependency=singleton\n")));
  EXPECT_THAT(suite::errorOf([] { batchScript({}, {.logFolder = "/a\\b"}); }),
              HasSubstr("backslash"));
}

} // namespace
} // namespace irfarm::cluster
