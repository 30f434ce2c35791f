#include "runtime/devices/cpu_features.h"

#include <algorithm>
#include <fmt/format.h>
#include <sys/utsname.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace irfarm::runtime {
namespace {

/// Of the extensions that LLVM uses unprompted, those that this CPU lacks.
std::vector<std::string_view> absentFeatures() {
  std::vector<std::string_view> absent;
#ifdef __x86_64__
  // The builtin takes only literals. It also asks whether the system saves the vector registers.
#define IRFARM_PROBE(name) std::pair<std::string_view, bool>(name, __builtin_cpu_supports(name))
  auto hasBit = [](unsigned leaf, unsigned subleaf, unsigned word, unsigned bit) {
    unsigned words[4] = {};
    __get_cpuid_count(leaf, subleaf, &words[0], &words[1], &words[2], &words[3]);
    return (words[word] >> bit & 1) != 0;
  };
  for (auto [name, present] : {IRFARM_PROBE("sse3"),
                               IRFARM_PROBE("ssse3"),
                               IRFARM_PROBE("sse4.1"),
                               IRFARM_PROBE("sse4.2"),
                               IRFARM_PROBE("sse4a"),
                               IRFARM_PROBE("popcnt"),
                               IRFARM_PROBE("avx"),
                               IRFARM_PROBE("avx2"),
                               IRFARM_PROBE("fma"),
                               IRFARM_PROBE("bmi"),
                               IRFARM_PROBE("bmi2"),
                               IRFARM_PROBE("gfni"),
                               IRFARM_PROBE("avx512f"),
                               IRFARM_PROBE("avx512vl"),
                               IRFARM_PROBE("avx512bw"),
                               IRFARM_PROBE("avx512dq"),
                               IRFARM_PROBE("avx512cd"),
                               IRFARM_PROBE("avx512ifma"),
                               IRFARM_PROBE("avx512vbmi"),
                               IRFARM_PROBE("avx512vbmi2"),
                               IRFARM_PROBE("avx512vnni"),
                               IRFARM_PROBE("avx512bitalg"),
                               IRFARM_PROBE("avx512vpopcntdq"),
                               {"f16c", hasBit(1, 0, 2, 29)},
                               {"movbe", hasBit(1, 0, 2, 22)},
                               {"lzcnt", hasBit(0x80000001, 0, 2, 5)},
                               {"avxvnni", hasBit(7, 1, 0, 4)},
                               {"avx512fp16", hasBit(7, 0, 3, 23)}})
    if (!present)
      absent.push_back(name);
#undef IRFARM_PROBE
#endif
  return absent;
}

} // namespace

void checkCpu(const module::ModuleT& module) {
  if (module.kernels.empty())
    return;
  utsname system{};
  uname(&system);
  std::string_view machine = system.machine;
  if (module.architecture != (machine == "ppc64le" ? "powerpc64le" : machine))
    throw module::InputError(
        fmt::format("the module is for {}, and this machine is {}", module.architecture, machine));
  std::vector<std::string_view> missing = absentFeatures();
  std::erase_if(missing, [&](std::string_view feature) {
    return std::ranges::find(module.cpu_features, feature) == module.cpu_features.end();
  });
  if (!missing.empty())
    throw module::InputError(fmt::format(
        "the module needs {}, which this CPU lacks; compile it here", fmt::join(missing, ", ")));
}

} // namespace irfarm::runtime
