#include "runtime/module/bytecode.h"

#include <algorithm>
#include <fmt/core.h>

namespace irfarm::module {
namespace {

using Types = std::vector<std::unique_ptr<TypeT>>;

std::size_t countTensors(const Types& types) {
  return std::ranges::count_if(types, [](const auto& type) { return type->is_tensor; });
}

class Verifier {
public:
  Verifier(const ModuleT& module, const FunctionT& function)
      : module(module), function(function), code(function.code) {}

  void run() {
    std::size_t tensors = countTensors(function.arguments);
    require(tensors <= function.tensor_registers &&
                function.arguments.size() - tensors <= function.scalar_registers,
            "too few registers for the arguments");
    std::vector<bool> starts(code.size());
    auto opcode = Opcode::Scalar;
    while (position < code.size()) {
      start = position;
      starts[start] = true;
      opcode = static_cast<Opcode>(word(static_cast<std::size_t>(Opcode::Last) + 1, "opcode"));
      for (char letter : operandFormat(opcode))
        operand(letter);
      checkLists(opcode, CodeReader(code.data() + start + 1));
    }
    require(opcode == Opcode::Return || opcode == Opcode::Jump, "control runs off the end");
    for (auto [source, target] : jumps) {
      start = source;
      require(starts[target], "a jump lands inside an instruction");
    }
  }

private:
  void require(bool condition, std::string_view problem) const {
    if (!condition)
      throw InputError(
          fmt::format("invalid bytecode in @{} at word {}: {}", function.name, start, problem));
  }

  std::uint32_t word(std::size_t limit, std::string_view what) {
    require(position < code.size(), "the instruction is cut short");
    std::uint32_t value = code[position++];
    if (value >= limit)
      require(false, fmt::format("{} {} is not below {}", what, value, limit));
    return value;
  }

  void operand(char letter) {
    switch (letter) {
    case 'S':
    case 'T':
      for (std::uint32_t count = word(code.size(), "list length"); count > 0; --count)
        operand(letter == 'S' ? 's' : 't');
      break;
    case 's':
      word(function.scalar_registers, "scalar register");
      break;
    case 't':
      word(function.tensor_registers, "tensor register");
      break;
    case 'e':
      word(static_cast<std::size_t>(Element::MAX) + 1, "element type");
      break;
    case 'o':
      word(static_cast<std::size_t>(ScalarOp::Last) + 1, "scalar operation");
      break;
    case 'l':
      jumps.emplace_back(start, word(code.size(), "jump target"));
      break;
    case 'f':
      word(module.functions.size(), "function");
      break;
    case 'k':
      word(module.kernels.size(), "kernel");
      break;
    case 'c':
      word(module.constants.size(), "constant");
      break;
    case 'm':
      word(module.messages.size(), "message");
      break;
    case 'w':
      word(module.watches.size(), "watch");
      break;
    case 'x':
      word(module.transfers.size(), "transfer");
      break;
    default:
      word(SIZE_MAX, "word");
    }
  }

  void checkSignature(CodeReader& reader, const Types& types) const {
    std::size_t tensors = countTensors(types);
    require(reader.list().size() == types.size() - tensors && reader.list().size() == tensors,
            "the registers do not match the function's signature");
  }

  void checkLists(Opcode opcode, CodeReader reader) const {
    if (opcode == Opcode::Return) {
      checkSignature(reader, function.results);
    } else if (opcode == Opcode::Call) {
      const FunctionT& callee = *module.functions[reader.next()];
      checkSignature(reader, callee.results);
      checkSignature(reader, callee.arguments);
    } else if (opcode == Opcode::Dispatch) {
      const KernelT& kernel = *module.kernels[reader.next()];
      for (std::uint32_t count : {kernel.scalars, kernel.inputs, kernel.outputs})
        require(reader.list().size() == count, "the registers do not match the kernel's signature");
    }
  }

  const ModuleT& module;
  const FunctionT& function;
  std::span<const std::uint32_t> code;
  std::size_t start = 0; ///< Of the instruction being checked.
  std::size_t position = 0;
  std::vector<std::pair<std::size_t, std::uint32_t>> jumps;
};

} // namespace

std::string_view operandFormat(Opcode opcode) {
  // clang-format off
  switch (opcode) {
  case Opcode::Scalar:      return "sii";
  case Opcode::MoveScalar:  return "ss";
  case Opcode::Binary:      return "soess";
  case Opcode::Convert:     return "sesei";
  case Opcode::Select:      return "ssss";
  case Opcode::Jump:        return "l";
  case Opcode::JumpUnless:  return "sl";
  case Opcode::Call:        return "fSTST";
  case Opcode::Return:      return "ST";
  case Opcode::Allocate:    return "teSm";
  case Opcode::Constant:    return "tc";
  case Opcode::Move:
  case Opcode::Share:       return "tt";
  case Opcode::Free:        return "t";
  case Opcode::Reshape:     return "tSm";
  case Opcode::Extent:      return "stsm";
  case Opcode::ReadScalar:  return "stSm";
  case Opcode::WriteScalar: return "tsSm";
  case Opcode::Dispatch:    return "kSTTm";
  case Opcode::Assert:      return "sm";
  case Opcode::CheckEqual:  return "ssm";
  case Opcode::CheckSlice:  return "ssssm";
  case Opcode::Slot:
  case Opcode::ClearCells:  return "si";
  case Opcode::LoadScalar:  return "ssm";
  case Opcode::LoadTensor:  return "tsm";
  case Opcode::StoreScalar: return "ss";
  case Opcode::StoreTensor: return "st";
  case Opcode::Start:       return "ttxm";
  case Opcode::Done:        return "tt";
  case Opcode::Watch:       return "wt";
  }
  // clang-format on
  return {};
}

void verifyBytecode(const ModuleT& module, const FunctionT& function) {
  Verifier(module, function).run();
}

} // namespace irfarm::module
