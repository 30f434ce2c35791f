#include "harness/define/generate/writer.h"

#include "harness/base/support/files.h"

namespace irfarm::generate {

void Writer::flushIfFull() {
  constexpr std::size_t flushBytes = std::size_t{64} << 10;
  if (buffer.size() >= flushBytes)
    flush();
}

void Writer::flush() {
  if (beforeWrite)
    beforeWrite();
  writeAll(fd, {buffer.data(), buffer.size()}, "the generated input");
  buffer.clear();
}

} // namespace irfarm::generate
