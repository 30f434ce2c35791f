// What a typical source file includes, with almost no code of its own.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

int distinctWords(const std::vector<std::string>& words) {
  std::map<std::string, int> counts;
  for (const std::string& word : words)
    ++counts[word];
  return static_cast<int>(counts.size());
}
