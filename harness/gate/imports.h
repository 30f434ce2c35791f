#pragma once

#include "harness/gate/lookup.h"

namespace irfarm::gate {

/// An import, with the cases and series that its subject has only from earlier files of the same
/// commit or date. `entries` are newest first.
record::Run withEarlierFiles(const record::Run& newest,
                             const std::vector<const store::Entry*>& entries,
                             const store::Store& store);

} // namespace irfarm::gate
