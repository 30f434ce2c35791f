#pragma once

// Reasons why stored evidence may not answer for a subject as it is now.

#include "harness/gate/lookup.h"

namespace irfarm::gate {

/// If the branch, the work tree or the programs that `party` stands for have changed since.
std::optional<std::string> whyMoved(const judge::Party& party, const judge::Party& other,
                                    const Wanted& wanted, const fs::path& store, bool isHead);

/// Whether two runs' subjects of one name are known to differ.
bool haveChanged(const judge::Party& older, const judge::Party& newer);

/// If a file that could not be read may be a run newer than `oldest`, which may be null for any.
std::optional<std::string> whyUnreadable(const store::Store& store, const record::Header* oldest);

} // namespace irfarm::gate
