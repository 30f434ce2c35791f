#include "harness/inquire/history/acknowledgements.h"

#include "harness/base/support/hash.h"
#include "harness/model/json.h"

#include <fmt/format.h>
#include <set>

namespace irfarm::history {

constexpr auto fieldsOf(const Acknowledgement*) {
  using model::field, model::laterField;
  return std::tuple{field("commit", &Acknowledgement::commit),
                    laterField("only", &Acknowledgement::only),
                    laterField("reason", &Acknowledgement::reason),
                    laterField("depth", &Acknowledgement::depth),
                    laterField("date", &Acknowledgement::date),
                    laterField("from", &Acknowledgement::from),
                    laterField("from_depth", &Acknowledgement::fromDepth),
                    laterField("exact", &Acknowledgement::isExact)};
}

Acknowledgements::Acknowledgements(const fs::path& store) : folder(store / "acknowledged") {
  if (!fs::is_directory(folder))
    return;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (path.extension() != ".json")
      continue;
    try {
      items.push_back(model::decode<Acknowledgement>(model::Json::parse(readFile(path))));
      paths.push_back(path);
    } catch (const std::exception& error) {
      unreadable.push_back(
          fmt::format("{} is damaged, and is passed over: {}", path.string(), error.what()));
    }
  }
}

bool Acknowledgement::includes(const git::Graph& graph, const std::string& other) const {
  return other == commit ||
         (!from.empty() && graph.find(from) && graph.find(commit) && graph.find(other) &&
          graph.isAncestor(other, commit) && !graph.isAncestor(other, from));
}

fs::path Acknowledgements::pathOf(const Acknowledgement& item) const {
  // Hashed, as an imported commit's label may hold any character.
  return folder /
         fmt::format("{:016x}.json", hashBytes(item.from + item.commit + '\n' + item.only));
}

void Acknowledgements::add(Acknowledgement item) {
  item.isExact = true;
  fs::create_directories(folder);
  publishFile(pathOf(item), model::toText(model::encode(item)) + '\n');
  *this = Acknowledgements(folder.parent_path());
}

std::size_t Acknowledgements::remove(const std::string& commit, const std::string& only) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < items.size(); ++index)
    if (items[index].commit == commit && (only.empty() || items[index].only == only))
      count += fs::remove(paths[index]) ? 1 : 0;
  *this = Acknowledgements(folder.parent_path());
  return count;
}

} // namespace irfarm::history
