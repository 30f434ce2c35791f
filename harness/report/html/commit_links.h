#pragma once

#include "harness/lab/git/repository.h"
#include "harness/report/html/markup.h"

namespace irfarm::html {

/// Where a repository's commits are on the web, if its remote says so.
class CommitLinks {
public:
  explicit CommitLinks(const std::optional<git::Repository>& repository);

  /// Empty if there is none. It is http or https, and never holds credentials.
  std::string urlOf(const std::string& hash) const;
  /// The short hash, as a link if there is one.
  Markup hashOf(const std::string& hash) const;
  /// As above, with the commit's title and author.
  Markup describe(const std::string& hash, const std::string& title,
                  const std::string& author) const;

private:
  std::string prefix;
};

} // namespace irfarm::html
