#pragma once

// Hand-assembled modules, for the runtime's tests.

#include "runtime/module/bytecode.h"

namespace irfarm::module {

/// One word of code: an opcode, an enumerator or a number.
struct TestWord {
  template <typename T>
  TestWord(T word) : value(static_cast<std::uint32_t>(word)) {}
  std::uint32_t value;
};

/// A host module whose `@main` has no arguments or results, four registers of each kind, and the
/// one message "here".
inline ModuleT moduleWithCode(std::initializer_list<TestWord> code) {
  ModuleT module;
  module.target = "host";
  module.architecture = "none";
  module.messages = {"here"};
  FunctionT& function = *module.functions.emplace_back(std::make_unique<FunctionT>());
  function.name = "main";
  function.exported = true;
  function.scalar_registers = function.tensor_registers = 4;
  for (TestWord word : code)
    function.code.push_back(word.value);
  return module;
}

} // namespace irfarm::module
