#pragma once

// Reasons why stored evidence may not answer for a subject as it is now.

#include "harness/inquire/gate/lookup.h"

namespace irfarm::gate {

/// If the branch, the work tree or the programs that `measured` stands for have changed since.
std::optional<std::string> whyMoved(const judge::MeasuredSubject& measured,
                                    const judge::MeasuredSubject& other, const SubjectName& wanted,
                                    const fs::path& store, bool isHead);

/// Whether two runs' subjects of one name are known to differ.
bool haveChanged(const judge::MeasuredSubject& older, const judge::MeasuredSubject& newer);

/// If a file that could not be read may be a run newer than `oldest`, which may be null for any.
std::optional<std::string> whyUnreadable(const store::Store& store, const model::Header* oldest);

} // namespace irfarm::gate
