#include "runtime/executor/scalar_ops.h"

#include "runtime/devices/device.h"

#include <bit>

namespace irfarm::runtime {
namespace {

using module::Element;
using module::ScalarOp;

std::uint64_t truncate(std::uint64_t bits, Element type) {
  return bits & (~std::uint64_t{0} >> (64 - bitWidth(type)));
}

std::int64_t toSigned(std::uint64_t bits, Element type) {
  unsigned spare = 64 - bitWidth(type);
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

template <typename Float, typename Bits>
std::uint64_t evaluateFloat(ScalarOp operation, std::uint64_t left, std::uint64_t right) {
  auto x = std::bit_cast<Float>(static_cast<Bits>(left));
  auto y = std::bit_cast<Float>(static_cast<Bits>(right));
  // clang-format off
  switch (operation) {
  case ScalarOp::AddF: return std::bit_cast<Bits>(x + y);
  case ScalarOp::SubF: return std::bit_cast<Bits>(x - y);
  case ScalarOp::MulF: return std::bit_cast<Bits>(x * y);
  case ScalarOp::DivF: return std::bit_cast<Bits>(x / y);
  case ScalarOp::EqF:  return x == y;
  case ScalarOp::LtF:  return x < y;
  case ScalarOp::LeF:  return x <= y;
  case ScalarOp::GtF:  return x > y;
  default:             return x >= y;
  }
  // clang-format on
}

std::uint64_t evaluateInteger(ScalarOp operation, Element type, std::uint64_t a, std::uint64_t b) {
  std::int64_t x = toSigned(a, type);
  std::int64_t y = toSigned(b, type);
  if (operation >= ScalarOp::DivS && operation <= ScalarOp::CeilDivU && b == 0)
    throw ExecutionError("integer division by zero");
  // Dividing the most negative number by -1 would trap.
  auto quotient = [&] { return y == -1 ? 0 - a : static_cast<std::uint64_t>(x / y); };
  auto remainder = [&] { return y == -1 ? 0 : x % y; };
  // clang-format off
  switch (operation) {
  case ScalarOp::Add:       return a + b;
  case ScalarOp::Sub:       return a - b;
  case ScalarOp::Mul:       return a * b;
  case ScalarOp::DivS:      return quotient();
  case ScalarOp::DivU:      return a / b;
  case ScalarOp::RemS:      return remainder();
  case ScalarOp::RemU:      return a % b;
  case ScalarOp::FloorDivS: return quotient() - (remainder() != 0 && (x < 0) != (y < 0));
  case ScalarOp::CeilDivS:  return quotient() + (remainder() != 0 && (x < 0) == (y < 0));
  case ScalarOp::CeilDivU:  return a / b + (a % b != 0);
  case ScalarOp::And:       return a & b;
  case ScalarOp::Or:        return a | b;
  case ScalarOp::Xor:       return a ^ b;
  case ScalarOp::Shl:       return a << (b % 64);
  case ScalarOp::ShrS:      return x >> (b % 64);
  case ScalarOp::ShrU:      return a >> (b % 64);
  case ScalarOp::MinS:      return x < y ? a : b;
  case ScalarOp::MinU:      return a < b ? a : b;
  case ScalarOp::MaxS:      return x > y ? a : b;
  case ScalarOp::MaxU:      return a > b ? a : b;
  case ScalarOp::Eq:        return a == b;
  case ScalarOp::Ne:        return a != b;
  case ScalarOp::LtS:       return x < y;
  case ScalarOp::LeS:       return x <= y;
  case ScalarOp::GtS:       return x > y;
  case ScalarOp::GeS:       return x >= y;
  case ScalarOp::LtU:       return a < b;
  case ScalarOp::LeU:       return a <= b;
  case ScalarOp::GtU:       return a > b;
  default:                  return a >= b;
  }
  // clang-format on
}

} // namespace

std::uint64_t evaluate(ScalarOp operation, Element type, std::uint64_t left, std::uint64_t right) {
  if (operation < ScalarOp::AddF)
    return truncate(evaluateInteger(operation, type, left, right), type);
  return type == Element::F32 ? evaluateFloat<float, std::uint32_t>(operation, left, right)
                              : evaluateFloat<double, std::uint64_t>(operation, left, right);
}

std::uint64_t convert(std::uint64_t bits, Element from, Element to, bool isSigned) {
  return truncate(isSigned ? toSigned(bits, from) : bits, to);
}

} // namespace irfarm::runtime
