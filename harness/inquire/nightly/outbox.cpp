#include "harness/inquire/nightly/outbox.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/base/support/process.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/variables.h"
#include "harness/model/json.h"
#include "harness/store/run_file.h"

#include <fmt/format.h>
#include <set>

namespace irfarm::nightly {
namespace {

using model::Json;

constexpr double notifySeconds = 300;

std::string suffixOf(const suite::Suite& suite) {
  return fmt::format("-{:016x}.json", hashBytes(shellJoin(suite.nightly.notify)));
}

/// Why it failed, or nothing.
std::optional<std::string> notify(const suite::Suite& suite, const Json& notice) {
  suite::Variables variables{{"suite_dir", {{suite.folder}}}};
  for (const auto& [name, value] : notice.at("variables").items())
    variables[name] = {{value}};
  const suite::Command command = suite::expand(suite.nightly.notify, variables);
  for (const std::string& argument : std::span(suite.nightly.notify).subspan(1))
    for (const std::string& word : {argument, std::string(argument, 0, argument.find('{'))})
      for (const std::string_view part : split(word, ' '))
        secrets::addText(part);
  const ProcessResult result = runProcess({.arguments = command,
                                           .folder = suite.folder,
                                           .input = notice.at("report"),
                                           .timeoutSeconds = notifySeconds});
  if (result.succeeded())
    return std::nullopt;
  return fmt::format("{}\n{}", result.ending(), trim(secrets::maskedLog(result.error)));
}

} // namespace

void Outbox::add(const std::map<std::string, std::string>& variables,
                 const std::string& report) const {
  if (suite.nightly.notify.empty())
    return;
  fs::create_directories(nightFolder / "unsent");
  publishFile(nightFolder / "unsent" /
                  (store::newRunId(model::secondsSince1970()) + suffixOf(suite)),
              model::toText({{"variables", variables}, {"report", report}}));
}

bool Outbox::send(const std::function<void(const std::string&)>& warn) const {
  if (suite.nightly.notify.empty())
    return true;
  std::map<fs::path, fs::path> byName;
  std::error_code ignored;
  for (const fs::path& folder :
       std::set<fs::path>(fs::directory_iterator(nightFolder.parent_path(), ignored), {}))
    for (const fs::path& file :
         std::set<fs::path>(fs::directory_iterator(folder / "unsent", ignored), {}))
      if (file.native().ends_with(folder == nightFolder ? ".json" : suffixOf(suite)))
        byName.emplace(file.filename(), file);
  bool isDone = true;
  for (const auto& [name, file] : byName) {
    std::optional<std::string> problem;
    try {
      if (const std::optional<std::string> text = tryReadFile(file))
        problem = notify(suite, Json::parse(*text));
    } catch (const std::exception& error) {
      problem = fmt::format("could not send {}: {}", file.string(), error.what());
    }
    if (!problem) {
      fs::remove(file);
      continue;
    }
    warn("it will be tried again, but the notify command " + *problem);
    // Later ones are still tried, in case this one can never be sent.
    isDone = false;
    if (problem->starts_with("timed out"))
      break;
  }
  return isDone;
}

} // namespace irfarm::nightly
