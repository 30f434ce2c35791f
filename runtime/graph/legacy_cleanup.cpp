// A leaking cleanup, for `--legacy cleanup`. It removes the edges that point at something
// deleted, and goes on only through a user that has no edge left. A user that survives, because it
// also uses another buffer, hides every edge behind it.

#include "runtime/graph/topology.h"

namespace irfarm::graph {

void Topology::eraseEdgesUpToSurvivors(Record& record) {
  std::vector<Edge*> doomed;
  for (Edge& edge : record.edges)
    if (!edge.target)
      doomed.push_back(&edge);
  for (std::size_t at = 0; at < doomed.size(); ++at) {
    Command& user = *doomed[at]->user;
    erase(*doomed[at]);
    candidates.emplace_back(user);
    if (user.edges.empty())
      for (Edge& edge : user.users)
        if (!edge.label.isEmpty())
          doomed.push_back(&edge);
  }
  record.edges.clear();
}

} // namespace irfarm::graph
