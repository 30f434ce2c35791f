#include "harness/lab/launcher/process_tree.h"

#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/lab/launcher/stopwatch.h"

#include <charconv>
#include <dirent.h>
#include <map>
#include <memory>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

long numberIn(std::string_view text) {
  long value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// After this long without a count, a stranger's id may have been given to one of ours.
constexpr double staleSeconds = 2;

/// The kernel's PF_FORKNOEXEC.
constexpr long forkedOnlyFlag = 0x40;

struct Process {
  pid_t pid;
  pid_t parent;
  bool isRunnable;
  bool isForkedOnly; ///< It has started no program, so it shares pages with its parent.
  long ticks;
  long threads;
  long virtualBytes;
  long pages;
};

std::string folderOf(pid_t pid) { return "/proc/" + std::to_string(pid); }

double bytesOf(long pages) { return static_cast<double>(pages * ::sysconf(_SC_PAGESIZE)); }

/// `folder` is that of a process or a thread.
std::optional<Process> readProcess(const std::string& folder) {
  const auto stat = tryReadFile(folder + "/stat");
  // The name before it may hold spaces and brackets.
  const std::size_t nameEnd = stat ? stat->rfind(") ") : std::string::npos;
  if (nameEnd == std::string::npos)
    return std::nullopt;
  const auto fields = split(std::string_view(*stat).substr(nameEnd + 2), ' ');
  // By its number in proc(5).
  const auto field = [&](std::size_t number) {
    return number - 3 < fields.size() ? numberIn(fields[number - 3]) : 0;
  };
  return Process{.pid = static_cast<pid_t>(numberIn(*stat)),
                 .parent = static_cast<pid_t>(field(4)),
                 .isRunnable = fields[0] == "R",
                 .isForkedOnly = (field(9) & forkedOnlyFlag) != 0,
                 .ticks = field(14) + field(15) + field(16) + field(17),
                 .threads = field(20),
                 .virtualBytes = field(23),
                 .pages = field(24)};
}

std::size_t runnableThreadsOf(const Process& process) {
  if (process.threads <= 1)
    return process.isRunnable;
  std::size_t count = 0;
  std::error_code error;
  for (fs::directory_iterator each(folderOf(process.pid) + "/task", error);
       !error && each != fs::directory_iterator(); each.increment(error))
    if (const auto thread = readProcess(each->path()))
      count += thread->isRunnable;
  return count;
}

/// The memory that `process` adds to that of `relative`, its parent or a child, if that is ours.
double ownBytesOf(const Process& process, const Process* relative) {
  if (!relative) {
    const std::string text = tryReadFile(folderOf(process.pid) + "/statm").value_or("");
    const auto fields = split(text, ' ');
    return fields.size() < 3 ? 0 : bytesOf(numberIn(fields[1]) - numberIn(fields[2]));
  }
  // After vfork the two are one address space, whose pages all count as private.
  if (process.virtualBytes == relative->virtualBytes && process.pages == relative->pages)
    return 0;
  constexpr std::string_view key = "Private_Dirty:";
  const std::string text = tryReadFile(folderOf(process.pid) + "/smaps_rollup").value_or("");
  const std::size_t at = text.find(key);
  return at == std::string::npos ? 0 : 1024 * std::strtod(&text[at + key.size()], nullptr);
}

void addMemory(const std::map<pid_t, Process>& members, ProcessTree::TreeUsage& treeUsage) {
  const auto forkedFrom = [&](const Process& process) {
    const auto parent = members.find(process.parent);
    return process.isForkedOnly && parent != members.end() ? &parent->second : nullptr;
  };
  const Process* largest = nullptr;
  for (const auto& [pid, process] : members)
    if (!largest || process.pages > largest->pages)
      largest = &process;
  if (!largest)
    return;
  treeUsage.largestBytes = bytesOf(largest->pages);
  for (const auto& [pid, process] : members)
    if (&process != largest)
      treeUsage.otherBytes +=
          ownBytesOf(process, forkedFrom(*largest) == &process ? largest : forkedFrom(process));
}

} // namespace

double ProcessTree::privateBytes(const TreeUsage& treeUsage) {
  // A large process may well be large by its libraries, and is slow to go through.
  constexpr double mostInspected = 8 << 20;
  if (const double all = treeUsage.largestBytes + treeUsage.otherBytes; all > mostInspected)
    return all;
  double bytes = 0;
  for (const pid_t pid : treeUsage.members) {
    const std::string text = tryReadFile(folderOf(pid) + "/smaps").value_or("");
    bool isLibrary = false;
    for (const std::string_view line : split(text, '\n'))
      if (line.find(' ') < line.find(':'))
        isLibrary = line.find(" /usr/lib") != std::string_view::npos &&
                    line.find(".so") != std::string_view::npos;
      else if (line.starts_with("Rss:") && !isLibrary)
        bytes += 1024 * static_cast<double>(numberIn(trim(line.substr(4))));
  }
  return bytes;
}

void ProcessTree::prepare() {
  if (now() - lastCount < staleSeconds)
    return;
  strangers.clear();
  count();
}

ProcessTree::TreeUsage ProcessTree::count(bool countsThreads) {
  lastCount = now();
  std::unordered_set<pid_t> stillStrangers;
  std::multimap<pid_t, Process> byParent;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir("/proc"), ::closedir);
  while (const dirent* entry = folder ? ::readdir(folder.get()) : nullptr) {
    const auto pid = static_cast<pid_t>(numberIn(entry->d_name));
    if (pid == 0 || strangers.contains(pid))
      stillStrangers.insert(pid);
    else if (const auto process = readProcess(folderOf(pid)))
      byParent.emplace(process->parent, *process);
  }

  // Calls `visit` on all that descend from `roots`, which it extends by them.
  const auto walk = [&](std::vector<pid_t> roots, auto visit) {
    for (std::size_t next = 0; next < roots.size(); ++next)
      while (auto child = byParent.extract(roots[next])) {
        roots.push_back(child.mapped().pid);
        visit(child.mapped());
      }
  };
  TreeUsage treeUsage;
  std::map<pid_t, Process> members;
  walk({::getpid()}, [&](const Process& process) {
    treeUsage.members.push_back(process.pid);
    treeUsage.cpuSeconds +=
        static_cast<double>(process.ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK));
    treeUsage.runnableThreads += countsThreads ? runnableThreadsOf(process) : 0;
    members.emplace(process.pid, process);
  });
  addMemory(members, treeUsage);
  // One whose parent died during the count is neither, and is read again next time.
  stillStrangers.insert(0);
  walk({stillStrangers.begin(), stillStrangers.end()},
       [&](const Process& process) { stillStrangers.insert(process.pid); });
  strangers = std::move(stillStrangers);
  return treeUsage;
}

} // namespace irfarm::launcher
