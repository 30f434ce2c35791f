#include "compiler/verify/field_ids.h"

namespace irfarm::compiler {

using namespace mlir;

std::optional<std::uint32_t> FieldIds::largest(Type type) {
  std::scoped_lock lock(mutex);
  const irf::Layout* layout = layouts.of(type);
  return layout ? std::optional(layout->fields) : std::nullopt;
}

Type FieldIds::descend(Type type, std::uint32_t id, function_ref<void(unsigned)> step) {
  std::scoped_lock lock(mutex);
  while (id != 0) {
    ArrayRef<Type> fields = irf::fieldTypes(type);
    auto& ids = directIds[type];
    if (ids.empty())
      for (std::uint32_t next = 1; Type field : fields)
        ids.push_back(std::exchange(next, next + layouts.of(field)->fields + 1));
    auto position = static_cast<unsigned>(llvm::upper_bound(ids, id) - ids.begin() - 1);
    if (step)
      step(position);
    id -= ids[position];
    type = fields[position];
  }
  return type;
}

} // namespace irfarm::compiler
