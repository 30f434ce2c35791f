#include "harness/lab/profiler/recording.h"

#include <atomic>
#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm::profiler {
namespace {

/// The frame pointer, the stack pointer and the instruction, by perf's numbers for x86-64.
constexpr std::uint64_t registerMask = 1 << 6 | 1 << 7 | 1 << 8;
constexpr std::size_t pageBytes = 4096;
constexpr int pollMilliseconds = 20;

/// The events of one CPU. An event that children inherit can be mapped only for one.
class Ring {
public:
  Ring(pid_t child, int cpu, double hertz, bool withKernel) {
    perf_event_attr wanted{};
    wanted.size = sizeof wanted;
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.config = PERF_COUNT_SW_CPU_CLOCK;
    wanted.sample_period = static_cast<std::uint64_t>(1e9 / hertz);
    wanted.sample_type =
        PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    wanted.sample_regs_user = registerMask;
    wanted.sample_stack_user = stackBytes;
    wanted.disabled = wanted.enable_on_exec = wanted.inherit = wanted.sample_id_all = 1;
    wanted.mmap = wanted.comm = wanted.comm_exec = wanted.task = wanted.exclude_hv =
        wanted.watermark = 1;
    wanted.exclude_kernel = withKernel ? 0 : 1;
    wanted.wakeup_watermark = 6 * stackBytes;
    event = Descriptor(static_cast<int>(
        ::syscall(SYS_perf_event_open, &wanted, child, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
    // An ordinary user may lock only so much memory.
    for (bytes = 8 << 20; event && bytes >= 512 << 10; bytes /= 2) {
      memory =
          ::mmap(nullptr, bytes + pageBytes, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
      if (isOpen())
        break;
    }
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() {
    if (isOpen())
      ::munmap(memory, bytes + pageBytes);
  }

  bool isOpen() const { return memory != MAP_FAILED; }
  int descriptor() const { return event.get(); }

  /// Takes out the records so far, by their time.
  void drainInto(std::multimap<std::uint64_t, std::string>& records) const {
    auto& control = *static_cast<perf_event_mmap_page*>(memory);
    const std::string_view data(static_cast<const char*>(memory) + pageBytes, bytes);
    const std::uint64_t head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
    for (std::uint64_t tail = control.data_tail; tail < head;) {
      const auto header = load<perf_event_header>(data, tail % bytes);
      std::string record(data.substr(tail % bytes, header.size));
      record += data.substr(0, header.size - record.size());
      const auto time =
          load<std::uint64_t>(record, header.type == PERF_RECORD_SAMPLE ? 16 : record.size() - 8);
      records.emplace(time, std::move(record));
      tail += header.size;
    }
    std::atomic_ref(control.data_tail).store(head, std::memory_order_release);
  }

private:
  Descriptor event;
  void* memory = MAP_FAILED;
  std::size_t bytes = 0;
};

/// The layouts are in perf_event_open(2).
void handle(Recording& recording, std::string_view record) {
  const auto header = load<perf_event_header>(record);
  const auto process = load<pid_t>(record, 8);
  const auto wordAt = [&](std::size_t at) { return load<std::uint64_t>(record, at); };
  if (header.type == PERF_RECORD_SAMPLE && wordAt(24) == PERF_SAMPLE_REGS_ABI_64) {
    const std::uint64_t room = wordAt(56);
    recording.sample(process, load<Registers>(record, 32),
                     record.substr(64, room > 0 ? wordAt(64 + room) : 0));
  } else if (header.type == PERF_RECORD_MMAP) {
    const std::string_view name = record.substr(40);
    recording.map(process, wordAt(16), wordAt(16) + wordAt(24), wordAt(32),
                  std::string(name.substr(0, name.find('\0'))));
  } else if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    recording.forget(process);
  } else if (const auto parent = load<pid_t>(record, 12);
             header.type == PERF_RECORD_FORK && parent != process) {
    recording.fork(parent, process);
  }
}

std::deque<Ring> openRings(pid_t child, double hertz, bool withKernel) {
  cpu_set_t allowed;
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  std::deque<Ring> rings;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &allowed) && !rings.emplace_back(child, cpu, hertz, withKernel).isOpen())
      return {};
  return rings;
}

/// False once no child is left.
bool reap(pid_t child, int& childStatus) {
  while (true) {
    int status = 0;
    const pid_t ended = ::waitpid(-1, &status, WNOHANG);
    if (ended <= 0)
      return ended == 0;
    if (ended == child)
      childStatus = status;
  }
}

} // namespace

std::optional<int> sampleWithPerf(Recording& recording, pid_t child, Descriptor& release) {
  std::deque<Ring> rings = openRings(child, recording.profile.hertz, true);
  const bool seesKernel = !rings.empty();
  if (!seesKernel)
    rings = openRings(child, recording.profile.hertz, false);
  if (rings.empty())
    return std::nullopt;
  std::vector<pollfd> sources(rings.size());
  std::ranges::transform(rings, sources.begin(),
                         [](const Ring& ring) { return pollfd{ring.descriptor(), POLLIN, 0}; });

  release = Descriptor();
  int status = 0;
  for (bool isRunning = true; isRunning;) {
    ::poll(sources.data(), sources.size(), pollMilliseconds);
    // An event that has hung up would wake it at once, for as long as an orphan runs.
    for (pollfd& source : sources)
      if ((source.revents & POLLHUP) != 0)
        source.fd = -1;
    isRunning = reap(child, status);
    std::multimap<std::uint64_t, std::string> records;
    for (const Ring& ring : rings)
      ring.drainInto(records);
    for (const auto& [time, record] : records)
      handle(recording, record);
  }
  if (rusage usage{}; !seesKernel && ::getrusage(RUSAGE_CHILDREN, &usage) == 0)
    recording.addUnseen(static_cast<double>(usage.ru_stime.tv_sec) +
                        (1e-6 * static_cast<double>(usage.ru_stime.tv_usec)));
  return status;
}

} // namespace irfarm::profiler
