#include "harness/model/json.h"
#include "harness/store/run_file.h"
#include "harness/store/store.h"

#include <gmock/gmock.h>
#include <hdf5.h>

namespace irfarm::store {
namespace {

using namespace model;
using testing::ElementsAre;
using testing::HasSubstr;

std::string textOf(const model::Run& run) {
  return toText({encode(run.header), encode(run), encode(run.machines), encode(run.samples)});
}

class StoreTest : public testing::Test {
protected:
  OpenRun startWith(std::uint32_t rounds, std::uint64_t fingerprint = 7) {
    OpenRun open = store.start({.header = {.suite = "é",
                                           .suiteText = std::string(70'000, '#'),
                                           .fingerprint = fingerprint},
                                .subjects = {{"a"}, {"ünï"}},
                                .binaries = {{1, "/bin/x", ~0ULL}},
                                .workloads = {{.name = "w"}},
                                .cases = {{.size = 5}}});
    open.add(Machine{.host = "node", .key = 3});
    for (std::uint32_t round = 0; round < rounds; ++round)
      open.add(pair(round));
    return open;
  }

  static std::vector<Sample> pair(std::uint32_t round) {
    return {{.head = 1,
             .round = round,
             .totals = {{metrics::cpu, 0.1 + round}},
             .readings = {{intern({"parse", metrics::cpu, "s"}), 1.0 / 3}}},
            {.head = 1,
             .round = round,
             .subject = 1,
             .status = Status::Timeout,
             .failure = {"timed out", "line\nline", "x"}}};
  }

  TempFolder folder;
  std::vector<std::string> warnings;
  Store store{folder.path(), [this](const std::string& text) { warnings.push_back(text); }};
};

TEST_F(StoreTest, JournalAndFileBothHoldTheWholeRun) {
  {
    OpenRun open = startWith(3);
    EXPECT_EQ(textOf(*store.load(store.list().at(0))), textOf(open.run()));
    const fs::path path = open.publish(true);
    EXPECT_EQ(textOf(readRunFile(path, Extent::Whole)), textOf(open.run()));
  }

  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(StoreTest, AJournalCutAnywhereResumesWithItsWholePairs) {
  startWith(2);
  const fs::path path = store.list().at(0).path;
  const std::string whole = readFile(path);
  const std::size_t lastLine = whole.rfind('\n', whole.size() - 2) + 1;
  for (std::size_t cut = lastLine; cut < whole.size(); cut += 37) {
    writeFile(path, whole.substr(0, cut));
    std::optional<OpenRun> open = store.resume(7);
    ASSERT_EQ(open->run().samples.size(), 2U);
    open->add(pair(1));
    EXPECT_EQ(readFile(path), whole);
  }
  EXPECT_THAT(warnings, ElementsAre());
}

TEST(Decode, AWholeNumberMustFitItsField) {
  EXPECT_EQ(decode<std::uint64_t>(Json::parse("18446744073709551615")), UINT64_MAX);
  for (const char* text : {"1e20", "1.5", "-1", "4294967296"})
    EXPECT_THROW(decode<std::uint32_t>(Json::parse(text)), std::runtime_error) << text;
}

TEST_F(StoreTest, ADamagedJournalLineCostsOnlyItself) {
  startWith(3);
  const fs::path path = store.list().at(0).path;
  std::string text = readFile(path);
  text[text.find("1.1,")] = '9';
  writeFile(path, text);
  EXPECT_EQ(store.resume(7)->run().samples.size(), 4U);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(path.filename())));
}

TEST_F(StoreTest, ALostMachineLineGivesNoSampleAnotherHost) {
  OpenRun open = startWith(1);
  open.add({Sample{.machine = open.add(Machine{.host = "second"})}});
  const Entry entry = store.list().at(0);
  std::string text = readFile(entry.path);
  text[text.find("node")] = 'm';
  writeFile(entry.path, text);
  const model::Run run = *store.load(entry);
  EXPECT_EQ(run.machines.at(run.samples.front().machine).host, "");
  EXPECT_EQ(run.machines.at(run.samples.back().machine).host, "second");
}

TEST_F(StoreTest, ResumesNoRunThatIsFinishedBusyOrDifferent) {
  startWith(1).publish(true);
  startWith(1, 8);
  const OpenRun busy = startWith(1);
  EXPECT_FALSE(store.resume(7));
  EXPECT_TRUE(store.resume(8));
}

TEST_F(StoreTest, ARunThatStoppedEarlyEndsAsOneFile) {
  const fs::path partial = startWith(1).publish(false);
  EXPECT_FALSE(store.list().at(0).run.header.complete);
  store.resume(7)->publish(true);
  EXPECT_FALSE(fs::exists(partial));
  EXPECT_TRUE(store.list().at(0).run.header.complete);
}

TEST_F(StoreTest, ADamagedFileNeverReadsAsOtherData) {
  OpenRun open = startWith(2);
  const fs::path path = open.publish(true);
  const std::string whole = readFile(path);
  int refused = 0;
  for (std::size_t at = 0; at < whole.size(); at += 997) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    writeFile(path, damaged);
    try {
      EXPECT_EQ(textOf(readRunFile(path, Extent::Whole)), textOf(open.run())) << at;
    } catch (const std::exception&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST_F(StoreTest, ANewerFileIsNamedAndTheRestRead) {
  startWith(1).publish(true);
  const fs::path path = startWith(1).publish(true);
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, "format_version", H5P_DEFAULT);
  const int version = 99;
  H5Awrite(attribute, H5T_NATIVE_INT, &version);
  H5Aclose(attribute);
  H5Fclose(file);
  EXPECT_EQ(store.list().size(), 1U);
  EXPECT_THAT(warnings,
              ElementsAre(AllOf(HasSubstr(path.filename()), HasSubstr("newer format 99"))));
}

} // namespace
} // namespace irfarm::store
