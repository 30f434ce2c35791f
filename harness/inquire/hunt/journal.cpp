#include "harness/inquire/hunt/journal.h"

#include "harness/base/support/error.h"
#include "harness/define/generate/shapes/shape.h"

#include <fcntl.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <unistd.h>

// These members' names are the stored format.
template <>
struct nlohmann::adl_serializer<std::optional<double>> {
  // NOLINTBEGIN(readability-identifier-naming): the library calls these.
  static void to_json(json& stored, const std::optional<double>& value) {
    stored = value ? json(*value) : json();
  }
  static void from_json(const json& stored, std::optional<double>& value) {
    value = stored.is_null() ? std::nullopt : std::optional(stored.get<double>());
  }
  // NOLINTEND(readability-identifier-naming)
};

namespace irfarm::model {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Subject, name, commit, variant, depth)
} // namespace irfarm::model

namespace irfarm::judge {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cause, function, path, base, head, share, exponent)
} // namespace irfarm::judge

namespace irfarm::probe {
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the macro has one.
NLOHMANN_JSON_SERIALIZE_ENUM(Outcome, {{Outcome::Refused, "refused"},
                                       {Outcome::Broke, "broke"},
                                       {Outcome::Quiet, "quiet"},
                                       {Outcome::Active, "active"},
                                       {Outcome::Linear, "linear"},
                                       {Outcome::Known, "known"},
                                       {Outcome::Found, "found"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, size, seconds, idle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, pass, shape, curve, bytes, exponent, ratio, isSlower,
                                   causes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Breakage, pass, shape, size, what, log)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Screening, pass, outcome, load, seconds, refusal, wasCompared,
                                   baseRefusal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, shape, isRecheck, refusal, screenings, findings,
                                   breakages)
} // namespace irfarm::probe

namespace irfarm::hunt {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Header, id, suite, suitePath, language, lineage, fingerprint,
                                   seed, budgetSeconds, subjects, passes, arePassesChosen,
                                   inherited)

namespace {

using nlohmann::json;

constexpr int formatVersion = 1;
constexpr const char* suffix = ".jsonl";

fs::path folderOf(const fs::path& store) { return store / "hunts"; }

/// Throws if a finding could not be shown or measured again.
void check(const std::vector<probe::Finding>& findings) {
  for (const probe::Finding& finding : findings) {
    generate::parseShape(finding.shape);
    if (finding.curve.empty())
      throw InputError("a finding has no sizes");
  }
}

std::string lineOf(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

void readReports(std::ifstream& stream, Hunt& hunt, const std::function<void()>& onDamage) {
  for (std::string line; std::getline(stream, line);)
    try {
      if (line.empty())
        continue;
      const json value = json::parse(line);
      const auto seconds = value.at("seconds").get<double>();
      if (value.contains("finished")) {
        hunt.seconds = seconds;
        hunt.isFinished = true;
        continue;
      }
      const auto report = value.at("report").get<probe::Report>();
      generate::parseShape(report.shape);
      check(report.findings);
      hunt.add(report, seconds);
    } catch (const std::exception&) {
      onDamage();
    }
}

} // namespace

Journal::Journal(const fs::path& store, const Header& header, bool resumes)
    : path(folderOf(store) / (header.id + suffix)), claims(folderOf(store) / "claims") {
  fs::create_directories(folderOf(store) / "claims");
  claim = claims.tryTake(header.id, ClaimPurpose::Write);
  if (!claim)
    throw InputError("hunt " + header.id + " is still going in another job");
  if (!resumes)
    publishFile(path, lineOf({{"format_version", formatVersion}, {"header", header}}));
  file = openFile(path, O_WRONLY | O_APPEND);
  // The last job may have been killed within a line.
  if (resumes)
    append("\n");
}

void Journal::append(const std::string& line) { writeAll(file.get(), line, path); }

void Journal::add(const probe::Report& report, double secondsSoFar) {
  append(lineOf({{"seconds", secondsSoFar}, {"report", report}}));
}

void Journal::finish(double seconds) {
  append(lineOf({{"seconds", seconds}, {"finished", true}}));
  if (::fsync(file.get()) != 0)
    throwErrno("cannot write " + path.string());
}

std::optional<Hunt> findHunt(const fs::path& store, const std::function<bool(const Header&)>& wants,
                             const std::function<void(const std::string&)>& warn) {
  std::set<fs::path, std::greater<>> paths;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folderOf(store), ignored))
    if (entry.path().extension() == suffix)
      paths.insert(entry.path());
  for (const fs::path& path : paths)
    try {
      std::ifstream stream(path);
      std::string line;
      std::getline(stream, line);
      const json first = json::parse(line);
      if (first.at("format_version") != formatVersion)
        throw InputError("a newer irfarm wrote it");
      auto header = first.at("header").get<Header>();
      generate::wordsOf(header.language);
      check(header.inherited);
      if (header.subjects.empty())
        throw InputError("it has no subject");
      if (!wants(header))
        continue;
      header.id = path.stem();
      Hunt hunt(std::move(header));
      readReports(stream, hunt,
                  [&] { warn(path.string() + " has a damaged line, which is passed over"); });
      return hunt;
    } catch (const std::exception& error) {
      warn(path.string() + " is passed over: " + error.what());
    }
  return std::nullopt;
}

} // namespace irfarm::hunt
