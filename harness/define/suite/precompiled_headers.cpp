#include "harness/define/suite/precompiled_headers.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>

namespace irfarm::suite {
namespace {

constexpr std::array suffixes{".gch", ".pch"};

bool isThere(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// An option with its value, and the words of a command that spell them.
struct Option {
  std::string value;
  std::size_t first;
  std::size_t count;
};

/// As `NAME VALUE` or `-Xclang NAME -Xclang VALUE`.
std::vector<Option> findOptions(const Command& args, std::string_view name) {
  std::vector<Option> found;
  for (std::size_t at = 0; at + 1 < args.size(); ++at) {
    if (args[at] != name)
      continue;
    if (at > 0 && args[at - 1] == "-Xclang" && at + 2 < args.size())
      found.push_back({args[at + 2], at - 1, 4});
    else
      found.push_back({args[at + 1], at, 2});
  }
  return found;
}

void remove(Command& args, const Option& option) {
  const auto first = args.begin() + static_cast<std::ptrdiff_t>(option.first);
  args.erase(first, first + static_cast<std::ptrdiff_t>(option.count));
}

/// Where the compiler looks for `name`, starting in `first`.
std::vector<fs::path> placesOf(const std::string& name, const fs::path& first,
                               const InputFile& entry) {
  std::vector<fs::path> places{(first / name).lexically_normal()};
  for (std::size_t at = 0; at < entry.args.size(); ++at)
    for (const std::string_view flag : {"-iquote", "-I"})
      if (const std::string& word = entry.args[at]; word.starts_with(flag)) {
        const bool isApart = word == flag && at + 1 < entry.args.size();
        const std::string folder = isApart ? entry.args[at + 1] : word.substr(flag.size());
        places.push_back((entry.folder / folder / name).lexically_normal());
      }
  return places;
}

/// The name in a source's first directive, if that is an #include.
std::string firstInclude(const fs::path& source) {
  constexpr int mostLines = 200;
  std::ifstream stream(source);
  std::string line;
  for (int count = 0; count < mostLines && std::getline(stream, line); ++count)
    if (trim(line).starts_with('#')) {
      const auto pieces = split(line, '"');
      return pieces.size() > 2 && pieces[0].find("include") != std::string_view::npos
                 ? std::string(pieces[1])
                 : "";
    }
  return "";
}

class Headers {
public:
  Headers(const std::vector<InputFile>& entries, const std::vector<fs::path>& outputs) {
    for (std::size_t index = 0; index < entries.size(); ++index)
      if (isPrecompiled(outputs[index]))
        sources[outputs[index]] = entries[index].path;
  }

  static bool isPrecompiled(const fs::path& path) {
    return std::ranges::count(suffixes, path.extension()) > 0;
  }

  /// The header that `precompiled` is made of, or an empty path.
  fs::path headerOf(const fs::path& precompiled) const {
    if (fs::path beside = fs::path(precompiled).replace_extension(); isThere(beside))
      return beside;
    const auto source = sources.find(precompiled);
    return source == sources.end() ? fs::path() : source->second;
  }

  /// The header, if the compiler would find a precompiled one in one of these places.
  fs::path findAmong(const std::vector<fs::path>& places) const {
    for (const fs::path& place : places) {
      for (const char* suffix : suffixes)
        if (const fs::path made = place.string() + suffix;
            sources.contains(made) || isThere(made)) {
          const auto plain = std::ranges::find_if(places, isThere);
          return headerOf(made).empty() && plain != places.end() ? *plain : headerOf(made);
        }
      if (isThere(place))
        break;
    }
    return {};
  }

private:
  std::map<fs::path, fs::path> sources; ///< By what the database makes of them.
};

void separate(InputFile& entry, const Headers& headers) {
  fs::path& header = entry.precompiledHeader;
  if (const auto named = findOptions(entry.args, "-include-pch"); !named.empty()) {
    const fs::path made = (entry.folder / named.front().value).lexically_normal();
    header = headers.headerOf(made);
    if (header.empty())
      throw InputError(fmt::format("{} uses {}, and no entry or header beside it says how each "
                                   "subject can make its own",
                                   entry.path.string(), made.string()));
    remove(entry.args, named.front());
  }
  const std::vector<Option> includes = findOptions(entry.args, "-include");
  for (const Option& option : includes) {
    const std::vector<fs::path> places = placesOf(option.value, entry.folder, entry);
    if (header.empty())
      header = headers.findAmong(places);
    if (!header.empty() && fs::path(option.value).filename() == header.filename())
      return remove(entry.args, option);
  }
  // GCC also takes one for a source's first #include.
  if (header.empty() && includes.empty())
    if (const std::string name = firstInclude(entry.path); !name.empty())
      header = headers.findAmong(placesOf(name, entry.path.parent_path(), entry));
}

} // namespace

void separatePrecompiledHeaders(std::vector<InputFile>& entries,
                                const std::vector<fs::path>& outputs) {
  const Headers headers(entries, outputs);
  for (std::size_t index = 0; index < entries.size(); ++index)
    if (!Headers::isPrecompiled(outputs[index]))
      separate(entries[index], headers);
}

} // namespace irfarm::suite
