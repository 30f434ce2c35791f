// A subject whose cost is known, for benchmarks/figures.py. For an input of size N it does
//
//   fixed + linear * N + quadratic * N * N
//
// steps in a table of `kib`. Above size `cache`, the linear term triples, as if the data had left a
// cache level. Then it sleeps for `sleep_ms`. Usage: subject [n=N] [NAME=VALUE]...

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

/// Dependent loads from a table that outgrows the first cache level, so that neighbours on the
/// core disturb it as they would a compiler.
std::uint64_t work(std::uint64_t steps, std::size_t kib) {
  std::vector<std::uint64_t> table(kib * 1024 / sizeof(std::uint64_t));
  std::uint64_t state = 1;
  for (std::uint64_t step = 0; step < steps; ++step) {
    std::uint64_t& slot = table[(state >> 32) * table.size() >> 32];
    state = (state ^ slot) * 0x9e3779b97f4a7c15 + step;
    slot = state >> 7;
  }
  return state;
}

} // namespace

int main(int argc, char** argv) {
  std::map<std::string, double> options{{"n", 0},         {"fixed", 0},   {"linear", 0},
                                        {"quadratic", 0}, {"cache", 1e9}, {"sleep_ms", 0},
                                        {"kib", 128}};
  for (int index = 1; index < argc; ++index) {
    const std::string word = argv[index];
    const std::size_t equals = word.find('=');
    const auto option = options.find(word.substr(0, equals));
    if (equals == std::string::npos || option == options.end()) {
      std::fprintf(stderr, "subject: unknown argument %s\n", word.c_str());
      return 2;
    }
    option->second = std::strtod(word.c_str() + equals + 1, nullptr);
  }

  const double size = options["n"];
  const double perItem = options["linear"] * (size > options["cache"] ? 3 : 1);
  const double steps = options["fixed"] + perItem * size + options["quadratic"] * size * size;
  std::puts(std::to_string(
                work(static_cast<std::uint64_t>(steps), static_cast<std::size_t>(options["kib"])))
                .c_str());
  std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(options["sleep_ms"]));
  return 0; // The bisection benchmark renames this function.
}
