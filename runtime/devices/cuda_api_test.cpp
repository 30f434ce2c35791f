// Compares cuda_api.h with NVIDIA's header. It is built only where that exists.

#include "runtime/devices/cuda_api.h"

#include <cuda.h>
#include <gtest/gtest.h>

namespace irfarm::runtime::cuda {
namespace {

/// A type's size, or that of what it points to, with a star for each level.
template <typename T>
std::string layoutOf() {
  if constexpr (std::is_pointer_v<T>)
    return layoutOf<std::remove_pointer_t<T>>() + "*";
  else if constexpr (std::is_class_v<T> || std::is_void_v<T>)
    return std::is_void_v<T> ? "void" : "handle";
  else
    return (std::is_floating_point_v<T> ? "float" : "int") + std::to_string(sizeof(T));
}

template <typename Returned, typename... Parameters>
std::vector<std::string> layoutOf(Returned (*)(Parameters...)) {
  return {layoutOf<Returned>(), layoutOf<Parameters>()...};
}

// The header defines each versioned function as a macro for its symbol.
#define IRFARM_QUOTE(symbol) #symbol
#define IRFARM_SYMBOL(name) IRFARM_QUOTE(name)

TEST(CudaApi, FunctionsMatchTheHeader) {
#define IRFARM_COMPARE(name, suffix, ...)                                                          \
  EXPECT_EQ(layoutOf(static_cast<Result (*)(__VA_ARGS__)>(nullptr)),                               \
            layoutOf(static_cast<decltype(&::name)>(nullptr)))                                     \
      << #name;                                                                                    \
  if (CUDA_VERSION >= 12080 || std::string_view(#name) != "cuEventElapsedTime") {                  \
    EXPECT_STREQ(#name #suffix, IRFARM_SYMBOL(name));                                              \
  }
  IRFARM_CUDA_FUNCTIONS(IRFARM_COMPARE)
#undef IRFARM_COMPARE
}

// Older headers lack some of the errors.
#if CUDA_VERSION >= 12080
TEST(CudaApi, NumbersMatchTheHeader) {
#define IRFARM_COMPARE(name, original, value, ...) EXPECT_EQ(int{original}, value) << #original;
  IRFARM_CUDA_RESULTS(IRFARM_COMPARE)
#undef IRFARM_COMPARE
#define IRFARM_COMPARE(name, original, value) EXPECT_EQ(int{original}, name) << #original;
  IRFARM_CUDA_CONSTANTS(IRFARM_COMPARE)
#undef IRFARM_COMPARE
}
#endif

} // namespace
} // namespace irfarm::runtime::cuda
