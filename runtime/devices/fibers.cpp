#include "runtime/devices/fibers.h"

// boost::context::fiber would unwind an abandoned stack, and kernels have no tables for that.
#include <boost/context/detail/fcontext.hpp>
#include <new>
#include <sys/mman.h>

// Sanitizers keep one record of frames for each thread, which code on a fiber must leave alone.
#ifdef __clang__
#define IRFARM_ON_FIBER __attribute__((disable_sanitizer_instrumentation))
#else
#define IRFARM_ON_FIBER __attribute__((no_sanitize("address", "thread")))
#endif

namespace irfarm::runtime {
namespace {

namespace context = boost::context::detail;
namespace simt = module::simt;

/// Twice the local memory that a GPU allows a thread. Only the pages that are touched cost
/// anything.
constexpr std::size_t stackBytes = std::size_t{1} << 20;
constexpr std::size_t guardBytes = std::size_t{64} << 10;

} // namespace

struct FiberSide {
  IRFARM_ON_FIBER static void enter(context::transfer_t from) {
    auto* fiber = static_cast<Fiber*>(from.data);
    fiber->suspended = from.fctx;
    fiber->code(fiber, fiber->arguments);
    fiber->finished = true;
    context::jump_fcontext(fiber->suspended, nullptr);
  }

  IRFARM_ON_FIBER static std::uint64_t call(simt::Lane* lane, simt::Request request,
                                            std::uint64_t a, std::uint64_t b, std::uint64_t c,
                                            std::uint64_t d) {
    auto* fiber = static_cast<Fiber*>(lane);
    fiber->request = request;
    fiber->operands = {a, b, c, d};
    fiber->suspended = context::jump_fcontext(fiber->suspended, nullptr).fctx;
    return fiber->answer;
  }
};

Fiber::Fiber(unsigned colour)
    : Lane{FiberSide::call}, usableBytes(stackBytes - std::size_t{colour % 32} * 1088) {
  void* memory = mmap(nullptr, guardBytes + stackBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED)
    throw std::bad_alloc();
  if (mprotect(memory, guardBytes, PROT_NONE) != 0) {
    munmap(memory, guardBytes + stackBytes);
    throw std::bad_alloc();
  }
  stack = static_cast<std::byte*>(memory) + guardBytes;
}

Fiber::~Fiber() { munmap(stack - guardBytes, guardBytes + stackBytes); }

void Fiber::start(const simt::Kernel& kernel, const simt::Argument* values) {
  code = kernel.code;
  arguments = values;
  finished = false;
  suspended = context::make_fcontext(stack + usableBytes, usableBytes, FiberSide::enter);
}

void Fiber::resume() { suspended = context::jump_fcontext(suspended, this).fctx; }

} // namespace irfarm::runtime
