#include "harness/launcher/process_tree.h"

#include "harness/support/files.h"
#include "harness/support/text.h"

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

struct Process {
  pid_t pid;
  pid_t parent;
  long ticks;
  long pages;
};

std::optional<Process> readProcess(pid_t pid) {
  const auto stat = tryReadFile("/proc/" + std::to_string(pid) + "/stat");
  // The name before it may hold spaces and brackets.
  const std::size_t nameEnd = stat ? stat->rfind(") ") : std::string::npos;
  if (nameEnd == std::string::npos)
    return std::nullopt;
  const auto fields = split(std::string_view(*stat).substr(nameEnd + 2), ' ');
  // By its number in proc(5).
  const auto field = [&](std::size_t number) {
    return number - 3 < fields.size() ? numberIn(fields[number - 3]) : 0;
  };
  return Process{pid, static_cast<pid_t>(field(4)), field(14) + field(15) + field(16) + field(17),
                 field(24)};
}

} // namespace

ProcessTree::Census ProcessTree::count() {
  std::unordered_set<pid_t> stillStrangers;
  std::multimap<pid_t, Process> byParent;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir("/proc"), ::closedir);
  while (const dirent* entry = folder ? ::readdir(folder.get()) : nullptr) {
    const auto pid = static_cast<pid_t>(numberIn(entry->d_name));
    if (pid == 0 || strangers.contains(pid))
      stillStrangers.insert(pid);
    else if (const auto process = readProcess(pid))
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
  Census census;
  walk({::getpid()}, [&](const Process& process) {
    census.members.push_back(process.pid);
    census.cpuSeconds +=
        static_cast<double>(process.ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK));
    census.residentBytes += static_cast<double>(process.pages * ::sysconf(_SC_PAGESIZE));
  });
  // One whose parent died during the count is neither, and is read again next time.
  stillStrangers.insert(0);
  walk({stillStrangers.begin(), stillStrangers.end()},
       [&](const Process& process) { stillStrangers.insert(process.pid); });
  strangers = std::move(stillStrangers);
  return census;
}

} // namespace irfarm::launcher
