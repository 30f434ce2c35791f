#include "harness/readers/readers.h"

#include <algorithm>

namespace irfarm::readers {

#define IRFARM_EACH(file)                                                                          \
  namespace file {                                                                                 \
  Reader reader();                                                                                 \
  } // NOLINT(bugprone-macro-parentheses)
#include "harness/readers/formats.inc"
#undef IRFARM_EACH

const std::vector<Reader>& allReaders() {
  static const std::vector<Reader> all{
#define IRFARM_EACH(file) file::reader(),
#include "harness/readers/formats.inc"
  };
  return all;
}

const Reader* findReader(std::string_view name) {
  const auto found = std::ranges::find(allReaders(), name, &Reader::name);
  return found == allReaders().end() ? nullptr : &*found;
}

} // namespace irfarm::readers
