#include "harness/define/suite/suite_fixture.h"

namespace irfarm::suite {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Diagnostics : public SuiteFixture {
protected:
  /// `text` has exactly one problem, at `place`, which is "line: key".
  void expectOne(const std::string& text, const std::string& place, const std::string& advice) {
    EXPECT_THAT(refusal(text),
                AllOf(StartsWith("s.toml:" + place), HasSubstr(advice), Not(HasSubstr("\n"))))
        << text;
  }

  const std::string named = "[[workloads]]\nname = 'w'\n";                   ///< Two lines.
  const std::string bundled = named + "generator = 'chains'\nsizes = [8]\n"; ///< Four.
  const std::string own = bundled + "command = ['true']\n";                  ///< Five.
  const std::string subject = own + "[[subjects]]\nname = 'a'\n";            ///< Seven.
};

TEST_F(Diagnostics, SuggestsTheNearestName) {
  expectOne(own + "treshold = '2%'", "6: treshold", "did you mean 'threshold'?");
  expectOne(own + "[measure]\nmetric = 'wal'", "7: metric", "did you mean 'wall'?");
  expectOne(own + "phases = 'mlir_timing'", "6: phases", "did you mean 'mlir-timing'?");
  expectOne(bundled + "stop_after = 'verfy'", "5: stop_after", "did you mean 'verify'?");
  expectOne(named + "generator = 'branch'\nsizes = [1]", "3: generator", "'branches'?");
  expectOne(bundled + "command = [\n'cc',\n'{inptu}']", "7: command", "did you mean 'input'?");
  expectOne(own + "[workloads.params]\nnonesuch = 1", "7: nonesuch", "chains");
}

TEST_F(Diagnostics, OneMisspellingIsOneProblem) {
  expectOne(named + "generator = 'chains'\nsize = 8", "4: size", "'sizes'?");
  expectOne(named + "generatr = 'chains'\nsizes = [8]", "3: generatr", "'generator'?");
  expectOne("[[workload]]\nname = 'w'", "1: workload", "'workloads'?");
  expectOne(bundled + "command = ['{cc}']\n[[subject]]\nname = 'a'", "6: subject", "'subjects'?");
  expectOne(bundled + "comand = ['cc']\nphases = 'time-trace'", "5: comand", "'command'?");
}

TEST_F(Diagnostics, ListsSeveralProblemsInOrder) {
  EXPECT_EQ(refusal(own + "warmup = -1\ncores = 0"),
            "s.toml:6: warmup: expected a whole number of 0 or more, found '-1'\n"
            "s.toml:7: cores: expected a whole number of 1 or more, found '0'");
}

TEST_F(Diagnostics, Syntax) {
  expectOne(own + "threshold = 2%", "6: threshold", "need \"quotes\"");
  expectOne("name = “x”", "1: name", "straight quotes");
  expectOne(R"(name = "C:\work")", "1: name", "backslash");
  expectOne(own + "name = 'again'", "6: name", "redefine");
  expectOne("[=", "1:", "key");
  expectOne("```toml\n" + own, "1:", "Markdown");
}

TEST_F(Diagnostics, Structure) {
  expectOne("", "1: workloads", "no [[workloads]]");
  expectOne("[workloads]\nname = 'w'", "1: workloads", "[[workloads]]");
  expectOne("timeout = 5\n" + own, "1: timeout", "under [measure]");
  expectOne(own + own, "7: name", "already taken, on line 2");
  expectOne(own + "[[subjects]]", "6: name", "every subject");
  expectOne(own + "[[subjects]]\nname = ' '", "7: name", "empty");
  expectOne(own + "[build]", "6: command", "needs one");
  expectOne(own + "[build]\ncommand = ['make', '{job}']", "7: command", "'jobs'?");
}

TEST_F(Diagnostics, Values) {
  expectOne(own + "threshold = 2", "6: threshold", "write \"2%\"");
  expectOne(own + "memory_limit = 8", "6: memory_limit", "no unit");
  expectOne(own + "timeout = 0", "6: timeout", "longer than 0");
  expectOne(own + "timeout = 00:10:00", "6: timeout", "time of day");
  expectOne(own + "min_samples = 0", "6: min_samples", "1 or more");
  expectOne(own + "shards = 1.000", "6: shards", "whole number");
  expectOne(own + "cores = 99999999999", "6: cores", "above the limit");
  expectOne(own + "max_samples = 4\n[measure]\nmin_samples = 5", "6: max_samples", "(5) is above");
  expectOne(own + "timeout = 1\nmeasure.timeout = 2", "7: timeout", "keep one");
}

TEST_F(Diagnostics, Inputs) {
  write("a.c");
  expectOne(named, "1: workloads", "no input");
  expectOne(own + "files = ['a.c']", "6: files", "also sets generator");
  expectOne(named + "generator = 'chains'", "1: sizes", "missing");
  expectOne(named + "generate = ['gen', '{size}']", "1: sizes", "missing");
  expectOne(named + "generate = ['gen', '{output}']", "3: generate", "has no value here");
  expectOne(named + "files = ['a.c']\ncommand = ['cc', '{size}']", "4: command", "{size} has no");
  expectOne(named + "files = ['a.c']\nshards = 2", "4: shards", "cannot be cut");
  expectOne(named + "files = ['a.c']\nsizes = [2]", "4: sizes", "generated inputs");
}

TEST_F(Diagnostics, Commands) {
  expectOne(bundled + "command = \"cc 'a b' {input}\"", "5: command",
            R"(["cc", "a b", "{input}"])");
  expectOne(bundled + "command = 'a | b'", "5: command", R"(["sh", "-c", "a | b"])");
  expectOne(bundled + "command = []", "5: command", "program");
  expectOne(bundled + "command = ['sh', '-c', 'ls ${HOME}']", "5: command", "${{HOME}}");
  expectOne(bundled + "command = ['cc', '-{args}']", "5: command", "stand alone");
  expectOne(own + "target = 'host'", "6: target", "bundled compiler");
  expectOne(own + "phases = 'irfarm'", "6: phases", "{metrics}");
  expectOne(bundled + "phases = 'time-trace'", "5: phases", "add a command");
}

TEST_F(Diagnostics, Subjects) {
  expectOne(subject + "vars = { input = 'x' }", "8: input", "built-in");
  expectOne(subject + "env = { OUT = '{metrics}' }", "8: OUT", "has no value here");
  expectOne(subject + "prefix = 'a'\nvars = { prefix = 'b' }", "9: prefix", "keep one");
  expectOne(subject + "run_args = ['{nope}']", "8: run_args", "unknown variable");
  const std::string usesVar = bundled + "command = ['{cc}']\n[[subjects]]\nname = 'a'\n";
  expectOne(usesVar + "vars.cc = 'gcc'\n[[subjects]]\nname = 'b'", "5: command", "for subject 'b'");
  expectOne(usesVar + "vars.cc = []", "5: command", "is empty for subject 'a'");
}

TEST_F(Diagnostics, WhatADuetCannotMeasure) {
  const std::string duet = "\n[measure]\npairing = 'duet'";
  expectOne(own + "metric = 'wall'" + duet, "6: metric", "wall time");
  expectOne(own + "phases = 'mlir-timing'" + duet, "6: phases", "wall-clock");
  expectOne(own + "cores = 2" + duet, "6: cores", "one core");
  expectOne(own + "metric = 'device'", "5: command", "device_s");
  expectOne(own + "gpus = 1" + duet, "6: gpus", "GPU");
  EXPECT_EQ(refusal(own + duet), "(accepted)");
}

} // namespace
} // namespace irfarm::suite
