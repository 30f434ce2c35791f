#include "harness/report/html/markup.h"

#include "harness/base/support/text.h"
#include "harness/report/wording.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::html {
namespace {

const char* signOf(const std::string& verdict) {
  if (verdict == "regressed")
    return "▲";
  if (verdict == "improved")
    return "▼";
  if (verdict == "failed" || verdict == "missing")
    return "✕";
  return verdict == "inconclusive" || verdict == "unconfirmed" ? "?" : "✓";
}

Markup sign(const std::string& verdict) {
  return tag("span.sign", {signOf(verdict)}, {{"aria-hidden", "true"}});
}

} // namespace

std::string legible(std::string_view text) {
  if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }))
    return std::string(text);
  std::string shown;
  for (std::size_t end = 0; (end = text.find_first_of("\n\t")) != std::string_view::npos;) {
    shown += printable(text.substr(0, end)) + text[end];
    text.remove_prefix(end + 1);
  }
  return shown + printable(text);
}

Markup::Markup(const std::string& text) {
  for (const char letter : legible(text))
    if (std::string_view("&<>\"").find(letter) == std::string_view::npos)
      code += letter;
    else
      code += fmt::format("&#{};", static_cast<int>(letter));
}

Markup& Markup::operator+=(const Markup& other) {
  if (!empty() && !other.empty())
    code += ' ';
  code += other.code;
  return *this;
}

Markup tag(std::string_view selector, std::initializer_list<Markup> children,
           Markup::Attributes attributes) {
  const std::vector<std::string_view> words = split(selector, '.');
  std::string opening(words.front());
  if (words.size() > 1)
    opening += fmt::format(" class=\"{}\"", fmt::join(words.begin() + 1, words.end(), " "));
  for (const auto& [name, value] : attributes)
    if (!value.empty())
      opening += fmt::format(" {}=\"{}\"", name, Markup(value).code);
  Markup element;
  for (const Markup& child : children)
    element += child;
  element.code = fmt::format("<{}>{}</{}>", opening, element.code, words.front());
  return element;
}

Markup paragraphs(const std::vector<std::string>& texts) {
  Markup all;
  for (const std::string& text : texts)
    if (!text.empty())
      all += tag("p", {text});
  return all;
}

Markup section(const std::string& title, const Markup& content) {
  return content.empty() ? content : tag("section", {tag("h2", {title}), content});
}

Markup folded(const std::string& title, const Markup& content, bool isOpen) {
  return content.empty() ? content
                         : tag("details.folded", {tag("summary", {title}), content},
                               {{"open", isOpen ? "open" : ""}});
}

Markup commandBlock(const std::string& command) {
  return command.empty() ? Markup() : tag("div.command", {tag("pre", {command})});
}

Markup logBlock(const std::string& log) {
  return log.empty() ? Markup() : tag("pre.log", {log}, {{"tabindex", "0"}});
}

Markup badge(const std::string& verdict) {
  return tag("span.badge", {sign(verdict), verdict}, {{"data-tone", verdict}});
}

Markup banner(const std::string& tone, std::string answer, const std::string& subject,
              const Markup& content) {
  return tag(
      "header.banner",
      {tag("h1", {tag("span.answer", {sign(tone), report::capitalised(std::move(answer)) + ':'}),
                  tag("span", {subject})}),
       content},
      {{"data-tone", tone}});
}

Markup chartsPlace(std::size_t index) {
  return tag("div.charts",
             {tag("p.quiet", {"The tables and charts need scripts. If this site blocks them, "
                              "download the file and open it."})},
             {{"data-index", std::to_string(index)}});
}

std::string page(const std::string& title, const Markup& body, const std::vector<std::string>& data,
                 const Asset& script) {
  return fmt::format(fmt::runtime(frame.text), fmt::arg("title", Markup(title).source()),
                     fmt::arg("body", body.source()),
                     fmt::arg("data", fmt::format("[{}]", fmt::join(data, ",\n"))),
                     fmt::arg("style", style.text), fmt::arg("style_digest", style.digest),
                     fmt::arg("script", script.text), fmt::arg("script_digest", script.digest));
}

} // namespace irfarm::html
