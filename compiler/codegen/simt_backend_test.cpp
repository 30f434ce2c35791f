// Hand-written kernels, through retargetForSimt and onto the simt device.

#include "compiler/codegen/simt_test_kernels.h"

#include <bit>
#include <cmath>
#include <gmock/gmock.h>
#include <numeric>

namespace irfarm::compiler {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Runs `body` on `threads` words that count from 0.
Words run(const std::string& body, std::uint32_t threads = 64, std::uint64_t workgroups = 1) {
  module::ModuleT module = simtModule(body, threads);
  std::unique_ptr<runtime::Device> device = runtime::openDevice(module);
  Words words(threads);
  std::iota(words.begin(), words.end(), 0);
  return launchOn(*device, device->createQueue(), words, workgroups);
}

void expectReport(const std::string& body, const std::string& report,
                  std::uint64_t workgroups = 1) {
  EXPECT_THAT([&] { run(body, 64, workgroups); },
              ThrowsMessage<runtime::ExecutionError>(
                  AllOf(HasSubstr("here: kernel k"), testing::ContainsRegex(report))));
}

void expectRefusal(const std::string& body, const std::string& reason) {
  EXPECT_THAT([&] { simtModule(body, 32); }, ThrowsMessage<std::runtime_error>(HasSubstr(reason)));
}

template <typename Function>
Words tabulate(Function function) {
  Words words;
  for (std::uint32_t lane = 0; lane < 64; ++lane)
    words.push_back(function(lane));
  return words;
}

const std::string barrier = "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)\n";
const std::string keep = "\nstore i32 %r, ptr addrspace(1) %mine\n";

/// Only lanes below `bound` run `then`.
std::string below(int bound, const std::string& then, const std::string& otherwise = "") {
  return "%low = icmp ult i32 %tid, " + std::to_string(bound) +
         "\nbr i1 %low, label %then, label %else\nthen:\n" + then + "\nbr label %join\nelse:\n" +
         otherwise + "\nbr label %join\njoin:\n";
}

std::string shuffle(const std::string& mode, int b, int c, const std::string& mask = "-1") {
  return "%r = call i32 @llvm.nvvm.shfl.sync." + mode + ".i32(i32 " + mask + ", i32 %tid, i32 " +
         std::to_string(b) + ", i32 " + std::to_string(c) + ")" + keep;
}

TEST(Simt, SpecialRegisters) {
  auto read = [](const std::string& name) {
    return run("%r = call i32 @llvm.nvvm.read.ptx.sreg." + name + "()" + keep, 64, 3);
  };
  EXPECT_EQ(read("laneid"), tabulate([](unsigned lane) { return lane % 32; }));
  EXPECT_THAT(read("warpsize"), Each(32U));
  EXPECT_THAT(read("ntid.x"), Each(64U));
  EXPECT_THAT(read("nctaid.x"), Each(3U));
  EXPECT_THAT(read("nctaid.y"), Each(1U));
  EXPECT_THAT(read("tid.z"), Each(0U));
  // The middle workgroup runs last.
  EXPECT_THAT(read("ctaid.x"), Each(1U));
}

TEST(Simt, ShufflesClampToTheirSegment) {
  constexpr int eights = (32 - 8) << 8;
  EXPECT_EQ(run(shuffle("bfly", 5, 31)), tabulate([](unsigned i) { return i ^ 5; }));
  EXPECT_EQ(run(shuffle("bfly", 8, eights | 31)), tabulate([](unsigned i) { return i & ~8U; }));
  EXPECT_EQ(run(shuffle("down", 3, eights | 31)),
            tabulate([](unsigned i) { return i % 8 < 5 ? i + 3 : i; }));
  EXPECT_EQ(run(shuffle("up", 3, eights)),
            tabulate([](unsigned i) { return i % 8 >= 3 ? i - 3 : i; }));
  EXPECT_EQ(run(shuffle("idx", 10, eights | 31)),
            tabulate([](unsigned i) { return i / 8 * 8 + 2; }));
  EXPECT_EQ(run(below(16, shuffle("down", 1, 31, "65535"))), tabulate([](unsigned i) {
              return i < 15 ? i + 1 : i == 15 ? ~0U : i;
            }));
  EXPECT_EQ(run(R"(%f = uitofp i32 %tid to float
      %pair = call {float, i1} @llvm.nvvm.shfl.sync.down.f32p(i32 -1, float %f, i32 2, i32 31)
      %value = extractvalue {float, i1} %pair, 0
      %valid = extractvalue {float, i1} %pair, 1
      %whole = fptoui float %value to i32
      %r = select i1 %valid, i32 %whole, i32 99)" +
                keep),
            tabulate([](unsigned i) { return i % 32 < 30 ? i + 2 : 99; }));
}

const std::string publish = "store i32 %tid, ptr addrspace(3) %slot\n";
const std::string fetch = R"(%far = xor i32 %tid, 63
    %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %far
    %flat = addrspacecast ptr addrspace(3) %theirs to ptr
    %r = load i32, ptr %flat)" +
                          keep;

TEST(Simt, ABarrierOrdersSharedMemory) {
  EXPECT_EQ(run(publish + barrier + fetch, 64, 2), tabulate([](unsigned i) { return 63 - i; }));
  expectReport(publish + fetch, "lane 32: the write .* shared array 0 races with lane 31");
  expectReport(publish + barrier + fetch + publish, "races with lane");
  expectReport("store i32 %tid, ptr addrspace(3) @tile", "lane 1: .* races with lane 0");
}

TEST(Simt, BarriersCount) {
  auto reduce = [](const std::string& kind, const std::string& type) {
    return run("%p = icmp ult i32 %tid, 40\n%v = call " + type + " @llvm.nvvm.barrier.cta.red." +
               kind + ".aligned.all(i32 0, i1 %p)\n%r = " + (type == "i1" ? "zext " : "bitcast ") +
               type + " %v to i32" + keep);
  };
  EXPECT_THAT(reduce("popc", "i32"), Each(40U));
  EXPECT_THAT(reduce("and", "i1"), Each(0U));
  EXPECT_THAT(reduce("or", "i1"), Each(1U));
}

TEST(Simt, ReportsDivergence) {
  expectReport(below(40, barrier), "workgroup 4, lane 0: divergent barrier: lane 40 has returned",
               5);
  expectReport(below(32, barrier, barrier), "lane 32 waits at another barrier");
  expectReport(below(7, shuffle("bfly", 1, 31)), "divergent shuffle: lane 7 has returned");
  expectReport(below(7, shuffle("bfly", 1, 31)) + barrier, "lane 7 waits at a barrier");
  expectReport(shuffle("bfly", 1, 31, "15"), "lane 4: it is not in the mask 0xf");
  std::string unaligned = "call void @llvm.nvvm.barrier.cta.sync.all(i32 1)";
  EXPECT_NO_THROW(run(below(5, unaligned, unaligned)));
}

TEST(Simt, ReportsBadAccesses) {
  expectReport(R"(%next = getelementptr inbounds i32, ptr addrspace(1) %mine, i64 1
      %r = load i32, ptr addrspace(1) %next, !invariant.load !{})",
               "lane 63: out-of-bounds read of 4 bytes at offset 256 of tensor 0, which has 256");
  expectReport(R"(%last = getelementptr i32, ptr addrspace(1) %mine, i64 -1
      store volatile i32 0, ptr addrspace(1) %last)",
               "lane 0: out-of-bounds write of 4 bytes at offset -4");
  expectReport("%v = load <4 x float>, ptr addrspace(1) %mine, align 16",
               "lane 1: misaligned read of 16 bytes at offset 4 of tensor 0");
  expectReport("store i32 0, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 64)",
               "out-of-bounds write .* offset 256 of shared array 0");
  expectReport("%v = load i64, ptr addrspace(3) @tile, align 8", "misaligned read .* shared array");
  expectReport("call void @llvm.memset.p1.i64(ptr addrspace(1) %data, i8 0, i64 257, i1 false)",
               "out-of-bounds write of 257 bytes");
  expectReport(R"(%odd = trunc i32 %tid to i1
      %either = select i1 %odd, ptr addrspace(1) %fault, ptr addrspace(1) %data
      %v = load i64, ptr addrspace(1) %either, align 4)",
               "lane 1: out-of-bounds read of 8 bytes, in none");
  expectReport("call void @llvm.trap()", "it traps");
}

TEST(Simt, FreshMemoryIsPoisoned) {
  EXPECT_THAT(run("%r = load i32, ptr addrspace(3) %slot" + keep + publish, 64, 2), Each(~0U));
  module::ModuleT module = simtModule(R"(%index = add i32 %tid, 5000
      %cell = getelementptr i32, ptr addrspace(1) %scratch, i32 %index
      %r = load i32, ptr addrspace(1) %cell
      store i32 1, ptr addrspace(1) %cell)" +
                                          keep,
                                      32);
  std::unique_ptr<runtime::Device> device = runtime::openDevice(module);
  runtime::Queue queue = device->createQueue();
  for (int launch = 0; launch < 2; ++launch)
    EXPECT_THAT(launchOn(*device, queue, Words(32), 1), Each(~0U));
}

TEST(Simt, WorkgroupsShareCounters) {
  auto count = [](const std::string& update) {
    return "call void @llvm.nvvm.membar.gl()\nfence syncscope(\"device\") acq_rel\n%r = "
           "atomicrmw " +
           update + " syncscope(\"device\") monotonic" + keep;
  };
  EXPECT_THAT(run(count("uinc_wrap ptr addrspace(1) %scratch, i32 127"), 64, 2),
              Each(testing::Ge(64U)));
  expectReport(count("add ptr addrspace(1) %scratch, i32 1"), "counter 0 is 128 at the end", 2);
  expectReport(R"(br label %spin
    spin:
      %seen = load volatile i32, ptr addrspace(1) %scratch
      %set = icmp ne i32 %seen, 0
      br i1 %set, label %done, label %spin
    done:)",
               "spins on memory");
}

TEST(Simt, AFaultIsNoDivergence) {
  EXPECT_THAT(
      [] {
        run(below(1, "store i32 2, ptr addrspace(1) %fault", shuffle("bfly", 1, 31) + barrier));
      },
      ThrowsMessage<runtime::ExecutionError>("here: integer division by zero"));
}

TEST(Simt, LibdeviceBecomesLibm) {
  Words results = run(R"(%f = uitofp i32 %tid to float
      %eighth = fdiv float %f, 8.0
      %erf = call float @__nv_erff(float %eighth)
      %r = bitcast float %erf to i32)" +
                      keep);
  EXPECT_FLOAT_EQ(std::bit_cast<float>(results[4]), std::erf(0.5F));
}

TEST(Simt, TheEnvironmentCapsTheGrid) {
  std::string body = "%r = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()" + keep;
  EXPECT_THAT(run(body, 32, 5000), Each(4096U));
  EXPECT_EQ(run(body, 32, 0)[7], 7U);
  setenv("IRFARM_MAX_WORKGROUPS", "3", 1);
  EXPECT_THAT(run(body, 32, 5000), Each(3U));
  setenv("IRFARM_MAX_WORKGROUPS", "3x", 1);
  EXPECT_THAT([&] { run(body); }, ThrowsMessage<module::InputError>(HasSubstr("is '3x'")));
  unsetenv("IRFARM_MAX_WORKGROUPS");
  EXPECT_THAT([&] { run(body, 48); }, ThrowsMessage<module::InputError>(HasSubstr("48 threads")));
}

TEST(Simt, RefusesWhatItDoesNotModel) {
  expectRefusal("%r = call i32 @llvm.nvvm.read.ptx.sreg.smid()", "llvm.nvvm.read.ptx.sreg.smid");
  expectRefusal("%r = call float @__nv_j0f(float 1.0)", "does not model __nv_j0f");
  expectRefusal(R"(call void asm "exit;", ""())", "inline assembly");
  expectRefusal("call void @forever()", "recursion");
  expectRefusal("store i8 0, ptr addrspace(3) @huge", "49409 bytes of shared memory");
}

} // namespace
} // namespace irfarm::compiler
