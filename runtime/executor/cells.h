#pragma once

#include "runtime/executor/tensor_store.h"

#include <variant>

namespace irfarm::runtime {

/// The variables that the compiler could not promote, as a stack with one cell for each scalar or
/// tensor. An address is a cell's index. Errors are ExecutionError.
class Cells {
public:
  std::size_t size() const { return cells.size(); }
  void resize(std::size_t count) { cells.resize(count); }

  void clear(std::uint64_t address, std::uint32_t count) {
    for (std::uint32_t offset = 0; offset < count; ++offset)
      at(address + offset) = {};
  }

  template <typename T>
  void store(std::uint64_t address, T value) {
    at(address) = std::move(value);
  }

  template <typename T>
  const T& load(std::uint64_t address) {
    if (const T* value = std::get_if<T>(&at(address)))
      return *value;
    throw ExecutionError("it reads an uninitialised slot");
  }

private:
  using Cell = std::variant<std::monostate, std::uint64_t, Tensor>;

  Cell& at(std::uint64_t address) {
    if (address >= cells.size())
      throw ExecutionError("the bytecode uses an address that is not a slot's");
    return cells[address];
  }

  std::vector<Cell> cells;
};

} // namespace irfarm::runtime
