#include "harness/report/html/commit_links.h"

#include "harness/base/support/text.h"
#include "harness/lab/git/command.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::html {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// The URL of `origin`, or else of the first remote.
std::string remoteOf(const git::Repository& repository) {
  const ProcessResult listing = runProcess(
      git::command(repository.folder(), {"config", "--get-regexp", R"(^remote\..*\.url$)"}));
  const std::vector<std::string> lines = git::records(listing.output);
  if (lines.empty())
    return "";
  const auto origin = std::ranges::find_if(
      lines, [](const std::string& line) { return line.starts_with("remote.origin.url "); });
  const std::string& line = origin == lines.end() ? lines.front() : *origin;
  return line.substr(line.find(' ') + 1);
}

/// What follows a project's address, on the kinds of host that are known by name.
std::string_view commitPathOn(std::string_view host) {
  const std::vector<std::string_view> labels = split(host, '.');
  // The rest are aliases from an ssh configuration, such as github.com-work.
  if (labels.size() < 2 || !isMadeOf(labels.back(), ""))
    return "";
  for (const std::string_view label : labels) {
    if (label == "gitlab")
      return "/-/commit/";
    if (label == "github" || label == "gitea" || label == "forgejo" || label == "codeberg")
      return "/commit/";
  }
  return "";
}

/// From SCHEME://[USER@]HOST[:PORT]/PATH or [USER@]HOST:PATH.
std::string prefixOf(std::string_view remote) {
  const std::size_t schemeEnd = remote.find("://");
  const std::string_view scheme = schemeEnd == none ? "ssh" : remote.substr(0, schemeEnd);
  const bool isWeb = scheme == "http" || scheme == "https";
  if (schemeEnd != none)
    remote.remove_prefix(schemeEnd + 3);
  const std::size_t pathStart = remote.find(schemeEnd == none ? ':' : '/');
  if (pathStart == none || !(isWeb || scheme == "ssh" || scheme == "git"))
    return "";

  std::string_view server = remote.substr(0, pathStart);
  server.remove_prefix(server.rfind('@') + 1);
  std::string_view host = server.substr(0, server.find(':'));
  const std::string_view port = server.substr(host.size());
  if (!isWeb && (host.starts_with("ssh.") || host.starts_with("altssh.")))
    host.remove_prefix(host.find('.') + 1);

  std::string_view path = remote.substr(pathStart + 1);
  path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
  path = path.substr(0, path.find_last_not_of('/') + 1);
  if (path.ends_with(".git"))
    path.remove_suffix(4);

  const std::string_view commitPath = commitPathOn(host);
  if (commitPath.empty() || !isMadeOf(host, ".-") || !isMadeOf(path, "._~/-") ||
      port.find_first_not_of("0123456789", 1) != none)
    return "";
  return fmt::format("{}://{}{}/{}{}", isWeb ? scheme : "https", host, isWeb ? port : "", path,
                     commitPath);
}

} // namespace

CommitLinks::CommitLinks(const std::optional<git::Repository>& repository)
    : prefix(repository ? prefixOf(remoteOf(*repository)) : "") {}

std::string CommitLinks::urlOf(const std::string& hash) const {
  return prefix.empty() || !isMadeOf(hash, "") ? "" : prefix + hash;
}

Markup CommitLinks::hashOf(const std::string& hash) const {
  const Markup code = tag("code", {git::shortHash(hash)});
  const std::string url = urlOf(hash);
  return url.empty() ? code : tag("a", {code}, {{"href", url}});
}

Markup CommitLinks::describe(const std::string& hash, const std::string& title,
                             const std::string& author) const {
  return tag("span.commit",
             {hashOf(hash), title, author.empty() ? Markup() : tag("span.quiet", {"by", author})});
}

} // namespace irfarm::html
