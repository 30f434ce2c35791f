// Usage: slower SHARE COMMAND...
// Runs the command, and then works for that share of its CPU time.

#include <cstdlib>
#include <ctime>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (argc < 3 || ::posix_spawnp(&child, argv[2], nullptr, nullptr, argv + 2, environ) != 0 ||
      ::wait4(child, &status, 0, &usage) != child)
    return 2;
  const auto secondsOf = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
  };
  const double extra =
      std::strtod(argv[1], nullptr) * (secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime));
  const std::clock_t start = std::clock();
  while (static_cast<double>(std::clock() - start) < extra * CLOCKS_PER_SEC) {
  }
  return status == 0 ? 0 : 1;
}
