#include "harness/base/support/secrets.h"

#include "harness/base/support/process.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <array>
#include <glib.h>
#include <map>
#include <mutex>

namespace irfarm::secrets {
namespace {

constexpr std::size_t shortestSecret = 4;
constexpr std::size_t shortestOther = 6;
constexpr std::size_t none = std::string::npos;

bool looksSecret(std::string_view spelled) {
  const std::string name = upperCase(spelled);
  constexpr std::array parts{"SECRET", "PASSW", "PASSPHRASE", "CREDENTIAL", "APIKEY", "WEBHOOK"};
  constexpr std::array words{"KEY", "PASS", "PAT", "AUTH", "COOKIE", "DSN", "JWT"};
  return name.ends_with("_PWD") || (name.ends_with("PASS") && !name.ends_with("BYPASS")) ||
         std::ranges::any_of(parts, [&](const char* part) { return name.find(part) != none; }) ||
         std::ranges::any_of(split(name, '_'), [&](std::string_view word) {
           return word.ends_with("TOKEN") || std::ranges::count(words, word) > 0;
         });
}

/// A variable such as SSH_AUTH_SOCK or USE_TOKEN only says where a secret is, or whether.
bool isSecret(std::string_view name, std::string_view value) {
  std::error_code ignored;
  return looksSecret(name) && value != "true" && value != "false" &&
         !(value.starts_with('/') && fs::exists(value, ignored));
}

/// As HTTP's headers and URLs carry it. In Base64 it may follow other text, such as a user's name,
/// so it has three forms, without the letters that depend on its neighbours.
std::vector<std::string> encodedForms(const std::string& value) {
  using Text = std::unique_ptr<char, void (*)(void*)>;
  std::vector<std::string> forms{
      Text(g_uri_escape_string(value.c_str(), nullptr, FALSE), g_free).get()};
  for (const std::size_t before : {0, 1, 2}) {
    const std::string bytes = std::string(before, ' ') + value;
    const Text letters(g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()),
                       g_free);
    const std::string_view whole(letters.get(), bytes.size() * 4 / 3);
    forms.emplace_back(whole.substr((before * 4 + 2) / 3));
  }
  return forms;
}

class Known {
public:
  Known() {
    for (const auto& [name, value] : inheritedEnvironment())
      if (isSecret(name, value))
        add(value, true);
  }

  void add(std::string_view text, bool isSure) {
    const std::scoped_lock lock(mutex);
    // A log may show a key's lines apart.
    for (const std::string_view line : split(text, '\n'))
      if (const std::string_view value = trim(line);
          value.size() >= (isSure ? shortestSecret : shortestOther))
        values[std::string(value)] |= isSure;
    if (isSure && text.size() >= shortestOther)
      for (const std::string& form : encodedForms(std::string(text)))
        values[form] = true;
  }

  void maskIn(std::string& text, bool onlySure) {
    const std::scoped_lock lock(mutex);
    for (const auto& [value, isSure] : values)
      for (std::size_t at = 0; (isSure || !onlySure) && (at = text.find(value, at)) != none;
           at += mask.size())
        text.replace(at, value.size(), mask);
  }

private:
  /// One value may hold another.
  struct LongestFirst {
    bool operator()(const std::string& left, const std::string& right) const {
      return left.size() != right.size() ? left.size() > right.size() : left < right;
    }
  };

  std::mutex mutex;
  std::map<std::string, bool, LongestFirst> values;
};

Variables added;

Known& known() {
  static Known all;
  return all;
}

/// A token may stand in a URL as the user's name, except in ssh's.
void maskUrls(std::string& text) {
  for (std::size_t at = 0; (at = text.find("://", at)) != none;) {
    const bool isSsh = std::string_view(text).substr(0, at).ends_with("ssh");
    at += 3;
    const std::string_view url =
        std::string_view(text).substr(at, text.find_first_of(" \t\n\"'", at) - at);
    std::string_view host = url.substr(0, url.find('/'));
    // What follows the colon is no port, so it is a password with a slash in it.
    if (const std::size_t colon = host.find(':');
        colon != none && host.find('@') == none && !host.starts_with('[') &&
        (colon + 1 == host.size() || host.find_first_not_of("0123456789", colon + 1) != none))
      host = url;
    if (const std::size_t end = host.rfind('@'); end != none && (!isSsh || host.find(':') < end))
      text.replace(at, end, mask);
  }
}

/// As TOKEN=value, or ?token=value in a URL. Other names in lower case are options and parameters.
void maskAssignments(std::string& text) {
  for (std::size_t at = 0; (at = text.find('=', at)) != none; ++at) {
    std::size_t start = at;
    while (start > 0 && (std::isalnum(static_cast<unsigned char>(text[start - 1])) != 0 ||
                         text[start - 1] == '_'))
      --start;
    const std::string name = text.substr(start, at - start);
    const bool isQuery = start > 0 && (text[start - 1] == '?' || text[start - 1] == '&');
    if (!isQuery &&
        std::ranges::any_of(name, [](unsigned char each) { return std::islower(each); }))
      continue;
    const std::size_t first = std::min(text.find_first_not_of("\"'", at + 1), text.size());
    const std::string value = text.substr(first, text.find_first_of(" \t\n\"'&;\\", first) - first);
    if (value.size() >= shortestSecret && !value.starts_with('$') && !value.starts_with('{') &&
        isSecret(name, value))
      text.replace(first, value.size(), mask);
  }
}

std::string maskedIn(std::string text, bool onlySure) {
  known().maskIn(text, onlySure);
  maskUrls(text);
  maskAssignments(text);
  return text;
}

} // namespace

void addVariable(std::string_view name, std::string_view value) {
  known().add(value, isSecret(name, value));
  if (const Variables::value_type item(name, value); std::ranges::count(added, item) == 0)
    added.push_back(item);
}

const Variables& addedVariables() { return added; }

void addText(std::string_view text) { known().add(text, false); }

std::string masked(std::string text) { return maskedIn(std::move(text), true); }

std::string maskedLog(std::string text) { return maskedIn(std::move(text), false); }

} // namespace irfarm::secrets
