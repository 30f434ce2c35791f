#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"

#include <fcntl.h>
#include <fmt/format.h>

namespace irfarm::commands {

int init(const std::string& file) {
  if (fs::exists(file))
    throw InputError(fmt::format("{} exists, and is left as it is; name another file", file));
  writeAll(openFile(file, O_WRONLY | O_CREAT | O_EXCL).get(), suite::starterSuite(), file);
  emit(fmt::format("Wrote {}. Run it with: irfarm run {}\n", file, shellQuote(file)));
  return Fine;
}

} // namespace irfarm::commands
