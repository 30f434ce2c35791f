#include "compiler/schedule/checker.h"
#include "compiler/schedule/core/random_problems.h"
#include "compiler/schedule/core/repair.h"
#include "compiler/schedule/core/solver.h"

#include <gmock/gmock.h>
#include <mlir/Parser/Parser.h>

namespace irfarm::compiler::schedule {
namespace {

using testing::HasSubstr;

TEST(Quality, IsNearTheOptimumAndNeverWorseThanTheInput) {
  for (bool carriesTokens : {false, true}) {
    Quality quality = measureQuality(500, carriesTokens);
    EXPECT_GT(quality.solvable, 450U);
    EXPECT_EQ(quality.wrong, 0U);
    EXPECT_EQ(quality.worseThanInput, 0U);
    EXPECT_LT(quality.meanGap, 0.05);
  }
}

TEST(Repair, FindsAnOrderExactlyWhenThereIsOne) {
  unsigned impossible = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Problem problem = randomProblem(seed, 12, true);
    std::int64_t allowance = tuning::repairAllowance;
    Order order;
    bool isFound = searchValidOrder(problem, allowance, order);
    ASSERT_EQ(isFound, exhaustiveOptimum(problem).has_value()) << seed;
    ASSERT_TRUE(!isFound || replay(problem, order)) << seed;
    impossible += isFound ? 0 : 1;
  }
  EXPECT_GT(impossible, 0U);
}

TEST(ListScheduler, NeverDeadlocksOnAValidInput) {
  ListScheduler lists;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    Problem problem = randomProblem(seed, 15, true);
    std::int64_t allowance = tuning::repairAllowance;
    Order input;
    Order order;
    if (!searchValidOrder(problem, allowance, input))
      continue;
    for (bool isForward : {false, true}) {
      ASSERT_TRUE(lists.run({problem, isForward}, {input, true, 0}, order)) << seed;
      ASSERT_TRUE(replay(problem, order)) << seed;
      ASSERT_TRUE(lists.run({problem, isForward}, {input, true, 0, 3}, order)) << seed;
      ASSERT_TRUE(replay(problem, order)) << seed;
    }
  }
}

TEST(Simulator, TransfersShareBandwidthWhateverOrderTheyStartIn) {
  Problem problem;
  problem.isShared[0] = true;
  for (NodeId start = 0; start < 3; ++start)
    problem.nodes.push_back({.partner = start + 3, .role = Role::Start});
  for (NodeId start = 0; start < 3; ++start)
    problem.nodes.push_back({.latency = start + 1, .partner = start, .role = Role::Done});
  Simulator simulator;
  Order order{0, 1, 2, 3, 4, 5};
  do {
    EXPECT_EQ(simulator.makespan(problem, order), 6);
    EXPECT_EQ(simulator.endOf(3), 3);
    EXPECT_EQ(simulator.endOf(4), 5);
  } while (std::next_permutation(order.begin(), order.begin() + 3));
  problem.isShared[0] = false;
  EXPECT_EQ(simulator.makespan(problem, order), 3);
}

/// Breaks a valid schedule in one way, and returns what the checker says.
class Checker : public testing::Test {
protected:
  std::string afterMoving(llvm::StringRef name, llvm::StringRef before, unsigned limit = 1) {
    mlir::DialectRegistry registry;
    irf::registerDialects(registry);
    mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
    auto module = mlir::parseSourceString<mlir::ModuleOp>(source, &context);
    llvm::StringMap<mlir::Operation*> ops;
    module->walk([&](mlir::Operation* op) {
      if (auto named = mlir::dyn_cast<mlir::NameLoc>(op->getLoc()))
        ops[named.getName()] = op;
    });
    ScheduleChecker checker(*module);
    ops.at(name)->moveBefore(ops.at(before));
    std::string message;
    mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic& error) {
      message = error.str();
      return mlir::success();
    });
    bool passes = succeeded(checker.check({{"permute", limit}}));
    EXPECT_EQ(passes, message.empty());
    return message;
  }

  static constexpr const char* source = R"(
    !v = tensor<4xi32>
    !t = !irf.token<permute, !v>
    // The cycle is entered here, so @outer learns of the assert only on a second visit.
    func.func private @inner(%a: !v, %c: i1) {
      cf.assert %c, "c"
      %t = irf.start %a : !v -> !t
      %b = irf.done %t : !t
      call @outer(%a, %c) : (!v, i1) -> ()
      return
    }
    func.func @main(%a: !v, %n: index, %c: i1) {
      irf.watch "a", %a : !v loc("watch")
      cf.assert %c, "c" loc("assert")
      %x = tensor.extract %a[%n] : !v loc("extract")
      call @outer(%a, %c) : (!v, i1) -> () loc("call")
      %y = tensor.extract %a[%n] : !v loc("guarded by call")
      %t = irf.start %a : !v -> !t loc("start")
      %b = irf.done %t : !t loc("done")
      %u = irf.start %a : !v -> !t loc("second start")
      %d = irf.done %u : !t loc("second done")
      scf.for %i = %n to %n step %n {
        %v = irf.start %b : !v -> !t loc("inner start")
        %e = irf.done %v : !t
      } loc("loop")
      return loc("return")
    }
    func.func private @outer(%a: !v, %c: i1) {
      scf.if %c {
        func.call @inner(%a, %c) : (!v, i1) -> ()
      }
      return
    })";
};

TEST_F(Checker, RejectsBrokenDependencies) {
  EXPECT_THAT(afterMoving("done", "start"), HasSubstr("before the definition of an operand"));
  EXPECT_THAT(afterMoving("loop", "start"), HasSubstr("before the definition of an operand"));
  EXPECT_THAT(afterMoving("extract", "assert"), HasSubstr("before a check that may guard it"));
  EXPECT_THAT(afterMoving("guarded by call", "call"), HasSubstr("a check that may guard it"));
  EXPECT_THAT(afterMoving("assert", "watch"), HasSubstr("before an earlier effect"));
  EXPECT_THAT(afterMoving("watch", "return"), HasSubstr("before an earlier effect"));
  EXPECT_THAT(afterMoving("inner start", "loop"), HasSubstr("left its block"));
  EXPECT_THAT(afterMoving("return", "loop"), HasSubstr("the block that it ends"));
  EXPECT_EQ(afterMoving("extract", "return"), "");
}

TEST_F(Checker, RejectsTooManyTransfersInFlight) {
  for (auto [name, before] :
       {std::pair("second start", "done"), {"second done", "return"}, {"start", "watch"}}) {
    EXPECT_THAT(afterMoving(name, before),
                HasSubstr("2 transfers of permute are in flight, and the limit is 1"));
    EXPECT_EQ(afterMoving(name, before, 2), "");
  }
}

} // namespace
} // namespace irfarm::compiler::schedule
