#include "runtime/executor/combine.h"

#include "runtime/npy/array.h"

#include <cmath>
#include <cstring>

namespace irfarm::runtime {
namespace {

using module::Combiner;

struct Bfloat {
  std::uint16_t bits;
};

template <Combiner Kind, typename T>
T apply(T left, T right) {
  if constexpr (std::is_same_v<T, bool>) {
    return Kind == Combiner::Add || Kind == Combiner::Max ? left || right : left && right;
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    // A float has enough bits that rounding twice gives the same as rounding once.
    return narrowToHalf(apply<Kind>(widenHalf(left), widenHalf(right)));
  } else if constexpr (std::is_same_v<T, Bfloat>) {
    return {narrowToBfloat(apply<Kind>(widenBfloat(left.bits), widenBfloat(right.bits)))};
  } else if constexpr (Kind == Combiner::Add || Kind == Combiner::Mul) {
    using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    auto x = static_cast<Wide>(+left);
    auto y = static_cast<Wide>(+right);
    return static_cast<T>(Kind == Combiner::Add ? x + y : x * y);
  } else {
    return std::isnan(right) || (Kind == Combiner::Min ? right < left : right > left) ? right
                                                                                      : left;
  }
}

template <Combiner Kind, typename T>
void combineAll(std::span<std::uint8_t> total, std::span<const std::uint8_t> part) {
  for (std::size_t at = 0; at < total.size(); at += sizeof(T)) {
    T left;
    T right;
    std::memcpy(&left, &total[at], sizeof(T));
    std::memcpy(&right, &part[at], sizeof(T));
    left = apply<Kind>(left, right);
    std::memcpy(&total[at], &left, sizeof(T));
  }
}

template <typename T>
void combineAs(Combiner combiner, std::span<std::uint8_t> total,
               std::span<const std::uint8_t> part) {
  // clang-format off
  switch (combiner) {
  case Combiner::Add: return combineAll<Combiner::Add, T>(total, part);
  case Combiner::Mul: return combineAll<Combiner::Mul, T>(total, part);
  case Combiner::Min: return combineAll<Combiner::Min, T>(total, part);
  case Combiner::Max: return combineAll<Combiner::Max, T>(total, part);
  }
  // clang-format on
}

} // namespace

void combine(Combiner combiner, module::Element element, std::span<std::uint8_t> total,
             std::span<const std::uint8_t> part) {
  using enum module::Element;
  // clang-format off
  switch (element) {
  case I1:  return combineAs<bool>(combiner, total, part);
  case I8:  return combineAs<std::int8_t>(combiner, total, part);
  case I16: return combineAs<std::int16_t>(combiner, total, part);
  case I32: return combineAs<std::int32_t>(combiner, total, part);
  case I64: return combineAs<std::int64_t>(combiner, total, part);
  case F16: return combineAs<std::uint16_t>(combiner, total, part);
  case F32: return combineAs<float>(combiner, total, part);
  case F64: return combineAs<double>(combiner, total, part);
  case BF16: return combineAs<Bfloat>(combiner, total, part);
  }
  // clang-format on
}

} // namespace irfarm::runtime
