#include "harness/lab/launcher/filters.h"

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

#ifdef __x86_64__
constexpr std::uint32_t ownArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t ownArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t ownArchitecture = 0;
#endif

constexpr auto calls = std::to_array<FileCall>({
    {SYS_openat, Effect::Open, 0, 1},        {SYS_openat2, Effect::OpenWithStruct, 0, 1},
    {SYS_execve, Effect::Execute, -1, 0},    {SYS_execveat, Effect::Execute, 0, 1},
    {SYS_mkdirat, Effect::MakeFolder, 0, 1}, {SYS_unlinkat, Effect::Change, 0, 1},
    {SYS_truncate, Effect::Change, -1, 0},   {SYS_utimensat, Effect::Change, 0, 1},
    {SYS_renameat, Effect::Change, 0, 1},    {SYS_renameat, Effect::Make, 2, 3},
    {SYS_renameat2, Effect::Change, 0, 1},   {SYS_renameat2, Effect::Make, 2, 3},
    {SYS_linkat, Effect::Make, 2, 3},        {SYS_symlinkat, Effect::Make, 1, 2},
    {SYS_flock, Effect::Lock, 0, -1},        {SYS_newfstatat, Effect::Probe, 0, 1},
    {SYS_statx, Effect::Probe, 0, 1},        {SYS_faccessat, Effect::Probe, 0, 1},
    {SYS_connect, Effect::Connect, -1, -1},
#ifdef SYS_faccessat2
    {SYS_faccessat2, Effect::Probe, 0, 1},
#endif
#ifdef SYS_open
    {SYS_stat, Effect::Probe, -1, 0},        {SYS_lstat, Effect::Probe, -1, 0},
    {SYS_access, Effect::Probe, -1, 0},      {SYS_open, Effect::Open, -1, 0},
    {SYS_creat, Effect::Make, -1, 0},        {SYS_mkdir, Effect::MakeFolder, -1, 0},
    {SYS_rmdir, Effect::Change, -1, 0},      {SYS_unlink, Effect::Change, -1, 0},
    {SYS_rename, Effect::Change, -1, 0},     {SYS_rename, Effect::Make, -1, 1},
    {SYS_link, Effect::Make, -1, 1},         {SYS_symlink, Effect::Make, -1, 1},
#endif
});

/// Builds a filter without allocating.
class Filter {
public:
  Filter() { allowUnless(offsetof(seccomp_data, arch), ownArchitecture); }

  void load(std::uint32_t offset) { add(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)); }
  void answer(std::uint32_t action) { add(BPF_STMT(BPF_RET | BPF_K, action)); }

  void answerIf(std::uint32_t loaded, std::uint32_t action) {
    add(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, loaded, 0, 1));
    answer(action);
  }

  void allowUnless(std::uint32_t offset, std::uint32_t value) {
    load(offset);
    add(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0));
    answer(SECCOMP_RET_ALLOW);
  }

  int install(unsigned long flags) {
    const sock_fprog program{length, steps.data()};
    if (ownArchitecture == 0 || ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
      return -1;
    // Without SPEC_ALLOW, kernels before 5.16 slow a filtered process with mitigations.
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                      flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program));
  }

private:
  void add(sock_filter step) { steps[length++] = step; }

  std::array<sock_filter, 2 * calls.size() + 8> steps{};
  unsigned short length = 0;
};

constexpr std::uint32_t argument(std::uint32_t index) {
  return offsetof(seccomp_data, args) + index * sizeof(std::uint64_t);
}

} // namespace

std::span<const FileCall> fileCalls() { return calls; }

int reportFileCalls() {
  Filter filter;
  filter.load(offsetof(seccomp_data, nr));
  for (const FileCall& call : calls)
    filter.answerIf(call.number, SECCOMP_RET_USER_NOTIF);
  filter.answer(SECCOMP_RET_ALLOW);
  // TSYNC_ESRCH changes nothing here. Kernels too old to let a reported call go on refuse it.
  return filter.install(SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC_ESRCH);
}

void hideDebugInfoFromValgrind() {
  constexpr std::uint32_t inspectedBytes = 1024;
  Filter filter;
  filter.allowUnless(offsetof(seccomp_data, nr), SYS_pread64);
  filter.allowUnless(argument(2), inspectedBytes);
  // At offset 0. Valgrind's own calls also clear the registers of the arguments that they lack.
  for (const std::uint32_t index : {3, 4, 5})
    filter.allowUnless(argument(index), 0);
  filter.answer(SECCOMP_RET_ERRNO | EIO);
  filter.install(0);
}

} // namespace irfarm::launcher
