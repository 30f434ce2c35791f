#pragma once

// What a night needs of a clone's remotes, beyond a plain fetch.

#include "harness/lab/git/repository.h"

#include <functional>

namespace irfarm::git {

/// Why fetching will never move `branch` past `tip`, though work goes on, or nothing. An empty name
/// is what is checked out.
std::optional<std::string> whyStuck(const Repository& repository, const std::string& branch,
                                    const std::string& tip);

/// Fetches more of a shallow clone's history until it `isEnough`, up to some thousands of commits.
void deepen(const Repository& repository, const std::function<bool()>& isEnough);

/// Asks the remotes for a commit that is on no branch any more. Many servers keep those for a time.
void tryFetchCommit(const Repository& repository, const std::string& hash);

/// Fetches the files of those commits that a partial clone has left out. Throws InputError.
void fetchContent(const Repository& repository, const std::vector<std::string>& commits);

} // namespace irfarm::git
