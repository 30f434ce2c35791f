#pragma once

#include "harness/inquire/gate/lookup.h"

namespace irfarm::gate {

/// An import, with the cases and series that its subject has only from earlier files of the same
/// commit or date. `entries` are newest first.
model::Run withEarlierFiles(const model::Run& newest,
                            const std::vector<const store::Entry*>& entries,
                            const store::Store& store);

} // namespace irfarm::gate
