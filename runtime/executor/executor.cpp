#include "runtime/executor/executor.h"

#include "runtime/executor/cells.h"
#include "runtime/executor/scalar_ops.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <utility>

namespace irfarm::runtime {
namespace {

using module::CodeReader;
using module::Element;
using module::Opcode;
using Registers = std::span<const std::uint32_t>;

struct Frame {
  const module::FunctionT* function;
  CodeReader code;
  Values registers;
  Registers scalarResults; ///< Where the caller wants them.
  Registers tensorResults;
  std::size_t firstCell;
};

/// One call of an exported function.
class Interpreter {
public:
  Interpreter(const module::ModuleT& module, TensorStore& store, std::vector<Tensor>& constants,
              Watches& watches)
      : module(module), store(store), constants(constants), watches(watches) {}

  Values run(const module::FunctionT& function, Values arguments) {
    enter(function, std::move(arguments), {}, {});
    while (!frames.empty())
      step(frame->code.next<Opcode>());
    return std::move(results);
  }

private:
  // Each of these reads one operand. Call them in separate statements, to fix their order.
  std::uint64_t& scalar() { return frame->registers.scalars[frame->code.next()]; }
  std::int64_t index() { return static_cast<std::int64_t>(scalar()); }
  Tensor& tensor() { return frame->registers.tensors[frame->code.next()]; }
  Element element() { return frame->code.next<Element>(); }
  const std::string& message() { return module.messages[frame->code.next()]; }

  template <typename T>
  void readScalars(std::vector<T>& values) {
    values.clear();
    for (std::uint32_t number : frame->code.list())
      values.push_back(static_cast<T>(frame->registers.scalars[number]));
  }

  void readTensors(std::vector<Tensor*>& tensors) {
    tensors.clear();
    for (std::uint32_t number : frame->code.list())
      tensors.push_back(&frame->registers.tensors[number]);
  }

  Values takeValues() {
    Values values;
    readScalars(values.scalars);
    for (std::uint32_t number : frame->code.list())
      values.tensors.push_back(std::exchange(frame->registers.tensors[number], {}));
    return values;
  }

  /// Reads the message operand, and puts it before any error of `work`.
  template <typename Work>
  void located(Work work) {
    locatedAt(message(), work);
  }

  template <typename Work>
  static void locatedAt(const std::string& place, Work work) {
    try {
      work();
    } catch (const ExecutionError& error) {
      throw ExecutionError(fmt::format("{}: {}", place, error.what()));
    }
  }

  void jump(std::uint32_t target) { frame->code = CodeReader(&frame->function->code[target]); }

  void enter(const module::FunctionT& function, Values arguments, Registers scalarResults,
             Registers tensorResults) {
    if (frames.size() == maxCallDepth)
      throw ExecutionError(fmt::format("calls of @{} nest deeper than the limit of {}",
                                       function.name, maxCallDepth));
    if (cells.size() + function.cells > module::maxCells)
      throw ExecutionError(
          fmt::format("with a call of @{}, slots hold more than the limit of {} values",
                      function.name, module::maxCells));
    arguments.scalars.resize(function.scalar_registers);
    arguments.tensors.resize(function.tensor_registers);
    frames.push_back({&function, CodeReader(function.code.data()), std::move(arguments),
                      scalarResults, tensorResults, cells.size()});
    cells.resize(cells.size() + function.cells);
    frame = &frames.back();
  }

  void leave() {
    results = takeValues();
    Frame finished = std::move(frames.back());
    frames.pop_back();
    cells.resize(finished.firstCell);
    if (frames.empty())
      return;
    frame = &frames.back();
    for (std::size_t at = 0; at < results.scalars.size(); ++at)
      frame->registers.scalars[finished.scalarResults[at]] = results.scalars[at];
    for (std::size_t at = 0; at < results.tensors.size(); ++at)
      frame->registers.tensors[finished.tensorResults[at]] = std::move(results.tensors[at]);
  }

  template <typename T>
  void load(T& result) {
    std::uint64_t address = scalar();
    located([&] { result = cells.load<T>(address); });
  }

  void checkSlice() {
    std::int64_t offset = index();
    std::int64_t size = index();
    std::int64_t stride = index();
    std::int64_t extent = index();
    const std::string& subject = message();
    auto isInside = [&](__int128_t position) { return position >= 0 && position < extent; };
    if (size != 0 &&
        (size < 0 || !isInside(offset) || !isInside(offset + __int128_t{size - 1} * stride)))
      throw ExecutionError(
          fmt::format("{}: offset {}, size {} and stride {} are out of range for extent {}",
                      subject, offset, size, stride, extent));
  }

  void step(Opcode opcode) {
    CodeReader& code = frame->code;
    switch (opcode) {
    case Opcode::Scalar: {
      std::uint64_t& result = scalar();
      result = code.next();
      result |= code.next<std::uint64_t>() << 32;
      return;
    }
    case Opcode::MoveScalar: {
      std::uint64_t& result = scalar();
      result = scalar();
      return;
    }
    case Opcode::Binary: {
      std::uint64_t& result = scalar();
      auto operation = code.next<module::ScalarOp>();
      Element type = element();
      std::uint64_t left = scalar();
      result = evaluate(operation, type, left, scalar());
      return;
    }
    case Opcode::Convert: {
      std::uint64_t& result = scalar();
      Element to = element();
      std::uint64_t bits = scalar();
      Element from = element();
      result = convert(bits, from, to, code.next<bool>());
      return;
    }
    case Opcode::Select: {
      std::uint64_t& result = scalar();
      std::uint64_t condition = scalar();
      std::uint64_t ifTrue = scalar();
      std::uint64_t ifFalse = scalar();
      result = condition ? ifTrue : ifFalse;
      return;
    }
    case Opcode::Jump:
      return jump(code.next());
    case Opcode::JumpUnless: {
      std::uint64_t condition = scalar();
      std::uint32_t target = code.next();
      if (!condition)
        jump(target);
      return;
    }
    case Opcode::Call: {
      const module::FunctionT& callee = *module.functions[code.next()];
      Registers scalarResults = code.list();
      Registers tensorResults = code.list();
      return enter(callee, takeValues(), scalarResults, tensorResults);
    }
    case Opcode::Return:
      return leave();
    case Opcode::Allocate: {
      Tensor& result = tensor();
      Element type = element();
      readScalars(indices);
      return located([&] { result = store.allocate(type, indices); });
    }
    case Opcode::Constant: {
      Tensor& result = tensor();
      std::uint32_t number = code.next();
      const module::ConstantT& constant = *module.constants[number];
      if (!constants[number].storage)
        constants[number] =
            store.upload(constant.type->element, constant.type->shape, constant.data);
      result = constants[number];
      return;
    }
    case Opcode::Move: {
      Tensor& result = tensor();
      result = std::exchange(tensor(), {});
      return;
    }
    case Opcode::Share: {
      Tensor& result = tensor();
      result = tensor();
      return;
    }
    case Opcode::Free:
      tensor() = {};
      return;
    case Opcode::Reshape: {
      Tensor& target = tensor();
      readScalars(indices);
      return located([&] { store.reshape(target, indices); });
    }
    case Opcode::Extent: {
      std::uint64_t& result = scalar();
      const Tensor& source = tensor();
      std::int64_t dim = index();
      return located([&] {
        if (dim < 0 || dim >= std::ssize(source.shape))
          throw ExecutionError(fmt::format("{} has no dimension {}",
                                           tensorTypeName(source.element, source.shape), dim));
        result = source.shape[dim];
      });
    }
    case Opcode::ReadScalar: {
      std::uint64_t& result = scalar();
      const Tensor& source = tensor();
      readScalars(indices);
      return located([&] { result = store.read(source, indices); });
    }
    case Opcode::WriteScalar: {
      Tensor& target = tensor();
      std::uint64_t bits = scalar();
      readScalars(indices);
      return located([&] { store.write(target, indices, bits); });
    }
    case Opcode::Dispatch: {
      std::uint32_t kernel = code.next();
      readScalars(scalars);
      readTensors(inputs);
      readTensors(outputs);
      return store.dispatch(kernel, scalars, inputs, outputs, message());
    }
    case Opcode::Assert: {
      std::uint64_t condition = scalar();
      const std::string& text = message();
      if (!condition)
        throw ExecutionError(text);
      return;
    }
    case Opcode::CheckEqual: {
      std::int64_t actual = index();
      std::int64_t expected = index();
      const std::string& subject = message();
      if (actual != expected)
        throw ExecutionError(fmt::format("{} is {}, and must be {}", subject, actual, expected));
      return;
    }
    case Opcode::CheckSlice:
      return checkSlice();
    case Opcode::Slot: {
      std::uint64_t& address = scalar();
      address = frame->firstCell + code.next();
      return;
    }
    case Opcode::ClearCells: {
      std::uint64_t address = scalar();
      return cells.clear(address, code.next());
    }
    case Opcode::LoadScalar:
      return load(scalar());
    case Opcode::LoadTensor:
      return load(tensor());
    case Opcode::StoreScalar: {
      std::uint64_t address = scalar();
      return cells.store(address, scalar());
    }
    case Opcode::StoreTensor: {
      std::uint64_t address = scalar();
      return cells.store(address, std::exchange(tensor(), {}));
    }
    case Opcode::Start: {
      Tensor& token = tensor();
      const Tensor& source = tensor();
      std::uint32_t number = code.next();
      const std::string& place = message();
      return locatedAt(
          place, [&] { token = store.start(number, module.transfers[number], source, place); });
    }
    case Opcode::Done: {
      Tensor& result = tensor();
      result = std::exchange(tensor(), {});
      return store.done(result);
    }
    case Opcode::Watch: {
      auto watched = watches.find(code.next());
      const Tensor& source = tensor();
      if (watched != watches.end())
        watched->second = source;
      return;
    }
    }
  }

  const module::ModuleT& module;
  TensorStore& store;
  std::vector<Tensor>& constants;
  Watches& watches;
  Cells cells;
  std::vector<Frame> frames;
  Frame* frame = nullptr;
  Values results;

  // Operand lists, kept for their capacity.
  std::vector<std::int64_t> indices;
  std::vector<std::uint64_t> scalars;
  std::vector<Tensor*> inputs;
  std::vector<Tensor*> outputs;
};

module::InputError unknownName(std::string_view kind, std::string_view name,
                               std::vector<std::string_view> names) {
  constexpr std::size_t listed = 10;
  if (names.size() > listed) {
    names.resize(listed);
    names.emplace_back("...");
  }
  return module::InputError(fmt::format("no {} '{}'; the module has {}{}", kind, name,
                                        fmt::join(names, ", "), names.empty() ? "none" : ""));
}

} // namespace

const module::FunctionT& findFunction(const module::ModuleT& module, std::string_view name) {
  std::vector<std::string_view> names;
  for (const auto& function : module.functions) {
    if (function->exported && function->name == name)
      return *function;
    if (function->exported)
      names.push_back(function->name);
  }
  throw unknownName("public function", name, names);
}

std::vector<std::uint32_t> findWatches(const module::ModuleT& module, std::string_view name) {
  std::vector<std::uint32_t> found;
  std::string fieldPrefix = std::string(name) + '.';
  for (std::uint32_t number = 0; number < module.watches.size(); ++number) {
    if (module.watches[number] == name)
      return {number};
    if (module.watches[number].starts_with(fieldPrefix))
      found.push_back(number);
  }
  if (found.empty())
    throw unknownName("path", name, {module.watches.begin(), module.watches.end()});
  return found;
}

void checkArgument(const module::TypeT& type, const Array& array) {
  auto fits = [](std::int64_t wanted, std::int64_t extent) {
    return wanted == module::dynamicExtent || wanted == extent;
  };
  if (type.element != array.element || !std::ranges::equal(type.shape, array.shape, fits))
    throw module::InputError(fmt::format("it holds a {}, and the function takes {}",
                                         tensorTypeName(array.element, array.shape),
                                         typeName(type)));
}

Values Executor::submit(const module::FunctionT& function, std::span<const Array> arguments) {
  if (arguments.size() != function.arguments.size())
    throw module::InputError(fmt::format("@{} takes {} inputs, not {}", function.name,
                                         function.arguments.size(), arguments.size()));
  Values values;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const Array& array = arguments[at];
    checkArgument(*function.arguments[at], array);
    if (function.arguments[at]->is_tensor)
      values.tensors.push_back(store.upload(array.element, array.shape, array.data));
    else
      std::memcpy(&values.scalars.emplace_back(), array.data.data(), byteWidth(array.element));
  }
  return values;
}

Values Executor::execute(const module::FunctionT& function, Values arguments) {
  Values results;
  try {
    results = Interpreter(module, store, constants, watches).run(function, std::move(arguments));
  } catch (...) {
    // A kernel's fault that the device has not yet reported came first.
    store.finish();
    throw;
  }
  store.finish();
  return results;
}

std::optional<Array> Executor::fetchWatched(std::uint32_t watch) {
  const Tensor& tensor = watches.at(watch);
  return tensor.storage ? std::optional(store.download(tensor)) : std::nullopt;
}

std::vector<Array> Executor::fetch(const module::FunctionT& function, const Values& results) {
  std::vector<Array> arrays;
  auto tensor = results.tensors.begin();
  auto scalar = results.scalars.begin();
  for (const auto& type : function.results) {
    if (type->is_tensor) {
      arrays.push_back(store.download(*tensor++));
    } else {
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(&*scalar++);
      arrays.push_back({type->element, {}, {bytes, bytes + byteWidth(type->element)}});
    }
  }
  return arrays;
}

} // namespace irfarm::runtime
