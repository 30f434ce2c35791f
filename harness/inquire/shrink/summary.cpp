#include "harness/inquire/shrink/summary.h"

#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/inquire/shrink/full_verdict.h"

#include <fmt/format.h>

namespace irfarm::shrink {
namespace {

constexpr std::size_t mostUnitLines = 24;
constexpr std::size_t mostUnitColumns = 160;

std::string sizeText(const std::string& text) {
  const std::size_t lines = std::ranges::count(text, '\n') + (text.ends_with('\n') ? 0 : 1);
  return countOf(lines, "line") + ", " + formatBytes(static_cast<double>(text.size()));
}

std::string unitText(const std::vector<std::string>& pieces) {
  std::vector<std::string_view> lines;
  for (const std::string& piece : pieces) {
    if (!lines.empty())
      lines.emplace_back("...");
    std::ranges::copy(split(piece, '\n'), std::back_inserter(lines));
  }
  if (lines.size() > mostUnitLines) {
    lines.resize(mostUnitLines);
    lines.back() = "...";
  }
  std::string text;
  for (const std::string_view line : lines)
    text += "    " + printable(validUtf8(line.substr(0, mostUnitColumns))) + '\n';
  return text;
}

std::string growthText(const Growth& growth) {
  std::string text = fmt::format("It has {} {}", growth.count, growth.noun);
  if (growth.exponent)
    text += fmt::format(", and the slowdown grows with exponent {:.1f} between {} and {}",
                        *growth.exponent, std::min(growth.count, growth.otherCount),
                        std::max(growth.count, growth.otherCount));
  return text + (growth.unit.empty() ? ".\n" : ". This repeats:\n" + unitText(growth.unit));
}

} // namespace

std::string summaryOf(const Shrunk& result, const std::string& input, const std::string& output) {
  std::string text =
      result.text == result.original
          ? fmt::format("No smaller input kept the slowdown in {}, so {} is a copy ({}).\n",
                        countOf(result.tests, "test"), printable(output), sizeText(result.text))
          : fmt::format("Shrank {} ({}) to {} ({}) in {}.\n", printable(input),
                        sizeText(result.original), printable(output), sizeText(result.text),
                        countOf(result.tests, "test"));
  Slowdown slowdown = result.slowdown;
  if (const judge::Row* row =
          result.verdict ? slowerRowOf(result.verdict->trial.comparison) : nullptr)
    slowdown.total = {row->level[judge::Base], row->level[judge::Head]};
  text += fmt::format("Without start-up, A takes {} and B {}.\n", formatSeconds(slowdown.netBase()),
                      formatSeconds(slowdown.netHead()));
  if (result.verdict)
    text += result.hotFunction.empty()
                ? "No function was surely the original's cause, so hot paths were not compared.\n"
                : "The hot path still has " + printable(result.hotFunction) + ".\n";
  if (result.growth)
    text += growthText(*result.growth);
  for (const std::string& note : result.notes)
    for (const std::string_view line : split(note, '\n'))
      text += printable(line) + '\n';
  if (result.ending == Ending::BudgetSpent)
    text += "The budget ran out. To go on, shrink the result.\n";
  if (result.ending == Ending::Interrupted)
    text += "It was stopped early, so this is the best so far, and has no full verdict.\n";
  return secrets::masked(text);
}

} // namespace irfarm::shrink
