#include "harness/define/suite/suite_fixture.h"

namespace irfarm::suite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class InputFiles : public SuiteFixture {
protected:
  void SetUp() override {
    for (const char* name : {"a.c", "src/b é.c", "src/deep/c.c", "src/deep/c.h", "src/.git/d.c",
                             "src/.e.c", "odd[1].c"})
      write(name);
  }

  static std::string suiteWith(const std::string& line) {
    return "[[workloads]]\nname = 'w'\ncommand = ['cc', '{args}', '{input}']\n" + line;
  }

  std::vector<InputFile> list(const std::string& line) const {
    return load(suiteWith(line)).workloads.at(0).files;
  }

  std::vector<std::string> names(const std::string& line) const {
    std::vector<std::string> found;
    for (const InputFile& file : list(line))
      found.push_back(file.name);
    return found;
  }
};

TEST_F(InputFiles, GlobsAreSortedAndDistinct) {
  fs::create_directory_symlink("..", folder / "src/loop");
  EXPECT_THAT(names("files = ['src/**/*.c', './a.c', 'src/../a.c', 'src/*.c']"),
              ElementsAre("a.c", "src/b é.c", "src/deep/c.c"));
  EXPECT_THAT(names("files = 'src/deep/**'"), ElementsAre("src/deep/c.c", "src/deep/c.h"));
  EXPECT_THAT(names("files = ['odd[1].c', '{suite_dir}/src/*/?.[h]']"),
              ElementsAre("odd[1].c", "src/deep/c.h"));
}

TEST_F(InputFiles, AnAbsolutePathInTheSuitesFolderGetsARelativeName) {
  const std::vector<InputFile> files = list("files = ['" + folder.string() + "/a.c']");
  ASSERT_EQ(files.size(), 1);
  EXPECT_EQ(files[0].name, "a.c");
  EXPECT_EQ(files[0].path, folder / "a.c");
}

TEST_F(InputFiles, ArgumentsTellTheSamePathApart) {
  const std::string line =
      "files = ['a.c', {path = 'a.c', args = ['-O2']}, "
      "{path = 'a.c', args = ['-O2']}, {path = 'src/*.c', args = ['-I{suite_dir}']}]";
  EXPECT_THAT(names(line), ElementsAre("a.c", "a.c (-O2)", "src/b é.c"));
  EXPECT_THAT(list(line).at(2).args, ElementsAre("-I" + folder.string()));
}

TEST_F(InputFiles, SaysWhyNothingMatches) {
  EXPECT_THAT(refusal(suiteWith("files = ['a.c',\n'*.cpp']")),
              HasSubstr("s.toml:5: files: '*.cpp' matches no file"));
  EXPECT_THAT(refusal(suiteWith("files = ['src/depp/*.c']")), HasSubstr("did you mean 'deep'?"));
  EXPECT_THAT(refusal(suiteWith("files = ['src']")), HasSubstr("\"src/**\""));
  EXPECT_THAT(refusal(suiteWith("files = [{pth = 'a.c'}]")), HasSubstr("did you mean 'path'?"));
  EXPECT_THAT(refusal(suiteWith("files = []")), HasSubstr("empty"));
}

TEST_F(InputFiles, CompileCommandsLoseTheirOutputs) {
  write("build/db.json", R"([
    {"directory": ".", "file": "../src/b é.c",
     "command": "ccache cc -DS=\\\"x\\\" '-Ia b' -MD -MT b.o -MF b.d -o b.o -c \"../src/b é.c\""},
    {"directory": "..", "file": "a.c",
     "arguments": ["cc", "-O1", "-oa.o", "-Wp,-MMD,a.d", "-Xclang", "-MP", "-c", "./a.c"]},
    {"directory": "..", "file": "a.c", "arguments": ["cc", "-O2", "-c", "a.c", "-o", "1.o"]},
    {"directory": "..", "file": "a.c", "arguments": ["cc", "-O2", "-c", "a.c", "-o", "2.o"]}])");
  const std::string line = "compile_commands = 'build/db.json'";
  ASSERT_THAT(names(line), ElementsAre("a.c", "a.c #2", "src/b é.c"));
  const std::vector<InputFile> files = list(line);
  EXPECT_THAT(files[0].args, ElementsAre("-O1", "-Xclang", "-MP"));
  EXPECT_EQ(files[0].folder, folder);
  EXPECT_THAT(files[1].args, ElementsAre("-O2"));
  EXPECT_THAT(files[2].args, ElementsAre("-DS=\"x\"", "-Ia b"));
  EXPECT_EQ(files[2].folder, folder / "build");
}

TEST_F(InputFiles, RefusesBadCompileCommands) {
  const auto refuse = [&](const std::string& json) {
    write("db.json", json);
    return refusal(suiteWith("compile_commands = 'db.json'"));
  };
  EXPECT_THAT(refuse("[{"), HasSubstr("s.toml:4: compile_commands: db.json: expected JSON"));
  EXPECT_THAT(refuse("{}"), HasSubstr("not a list"));
  EXPECT_THAT(refuse("[3]"), HasSubstr("db.json: [0]: expected an object"));
  EXPECT_THAT(refuse("[{}]"), HasSubstr("db.json: [0].directory: expected text, found nothing"));
  EXPECT_THAT(refuse("[\n\xe9]"),
              HasSubstr("s.toml:4: compile_commands: db.json: line 2 is not UTF-8"));
  EXPECT_THAT(refuse(std::string(101, '[')), HasSubstr("nested more than 100 levels"));
  EXPECT_THAT(refuse(R"([{"directory": ".", "file": "z.c"}])"), HasSubstr("z.c does not exist"));
  EXPECT_THAT(refuse(R"([{"directory": ".", "file": "a.c", "command": "cc 'a"}])"),
              HasSubstr("unclosed quote"));
}

} // namespace
} // namespace irfarm::suite
