#pragma once

#include "harness/report/html/assets.h"

#include <string>
#include <vector>

namespace irfarm::html {

/// A piece of a page. Text is escaped on the way in, and only `tag` makes elements.
class Markup {
public:
  using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

  Markup() = default;
  Markup(const std::string& text);
  Markup(const char* text) : Markup(std::string(text)) {}

  /// With a space between the two, so that a page reads well without its style sheet.
  Markup& operator+=(const Markup& other);

  bool empty() const { return code.empty(); }
  const std::string& source() const { return code; }

  friend Markup tag(std::string_view, std::initializer_list<Markup>, Attributes);

private:
  std::string code;
};

/// `selector` is a name with any classes, as "p.note". An empty attribute is left out.
Markup tag(std::string_view selector, std::initializer_list<Markup> children,
           Markup::Attributes attributes = {});

/// Valid UTF-8, with every control character but a line end or a tab spelled out.
std::string legible(std::string_view text);

// Parts that all pages share. Each is empty if its content is.
Markup paragraphs(const std::vector<std::string>& texts);
Markup section(const std::string& title, const Markup& content);
Markup folded(const std::string& title, const Markup& content, bool isOpen = false);
Markup commandBlock(const std::string& command);
Markup logBlock(const std::string& log);

/// A verdict as a sign and a word. The style sheet adds its colour.
Markup badge(const std::string& verdict);
/// The top of a page. `tone` is the verdict that gives `answer` its sign and colour.
Markup banner(const std::string& tone, std::string answer, const std::string& subject,
              const Markup& content);
/// Where the script puts what it draws from the `index`th item of its data.
Markup chartsPlace(std::size_t index);

/// `data` is the JSON texts, from `scriptText`, that `script` reads.
std::string page(const std::string& title, const Markup& body, const std::vector<std::string>& data,
                 const Asset& script);

} // namespace irfarm::html
