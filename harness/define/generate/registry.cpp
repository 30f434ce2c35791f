#include "harness/define/generate/family.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

// One line for each file in families/, in the order that users see.
#define IRFARM_FAMILIES(ENTRY)                                                                     \
  ENTRY(chainsFamily)                                                                              \
  ENTRY(branchesFamily)                                                                            \
  ENTRY(loopsFamily)                                                                               \
  ENTRY(slotsFamily)                                                                               \
  ENTRY(callsFamily)                                                                               \
  ENTRY(symbolsFamily)                                                                             \
  ENTRY(loadsFamily)                                                                               \
  ENTRY(carriedValuesFamily)                                                                       \
  ENTRY(slicesFamily)                                                                              \
  ENTRY(llvmFunctionsFamily)                                                                       \
  ENTRY(llvmPhisFamily)                                                                            \
  ENTRY(llvmSlotsFamily)                                                                           \
  ENTRY(tensorsFamily)                                                                             \
  ENTRY(reductionsFamily)                                                                          \
  ENTRY(innerRefsFamily)                                                                           \
  ENTRY(abstractionsFamily)                                                                        \
  ENTRY(asyncLoopsFamily)                                                                          \
  ENTRY(bufferGraphsFamily)                                                                        \
  ENTRY(shapeFamily)

namespace irfarm::generate {

#define IRFARM_DECLARE(function) Family function();
IRFARM_FAMILIES(IRFARM_DECLARE)

namespace {

const std::vector<Family>& registry() {
#define IRFARM_CALL(function) function(),
  static const std::vector<Family> all{IRFARM_FAMILIES(IRFARM_CALL)};
  return all;
}

std::size_t indexOf(std::string_view name) {
  std::vector<std::string> names;
  for (const Family& entry : registry()) {
    if (entry.info.name == name)
      return names.size();
    names.push_back(entry.info.name);
  }
  throw InputError(fmt::format("unknown generator '{}'{}", printable(name), suggest(name, names)));
}

} // namespace

std::span<const FamilyInfo> families() {
  static const std::vector<FamilyInfo> all = [] {
    std::vector<FamilyInfo> infos;
    for (const Family& entry : registry())
      infos.emplace_back(entry.info).runnable = entry.writeReference != nullptr;
    return infos;
  }();
  return all;
}

const FamilyInfo& family(std::string_view name) { return families()[indexOf(name)]; }

const Family& findFamily(std::string_view name) { return registry()[indexOf(name)]; }

} // namespace irfarm::generate
