#include "compiler/schedule/core/list_scheduler.h"

#include "compiler/schedule/core/tuning.h"

namespace irfarm::compiler::schedule {

class ListScheduler::Pass {
public:
  Pass(ListScheduler& owner, const View& view, const Request& request)
      : view(view), problem(view.problem), request(request), states(owner.states),
        queues(owner.queues), waiting(owner.waiting), readers(owner.readers) {}

  bool run(Order& order) {
    prepare();
    order.clear();
    while (order.size() < problem.size()) {
      advance();
      NodeId node = pick();
      if (node == none)
        return false;
      if (request.memoryLimit > 0) {
        if (isHuge(node) || usageWith(node) > request.memoryLimit)
          node = pickForMemory(node);
        account(node);
      }
      place(node);
      order.push_back(node);
    }
    if (!view.isForward)
      std::ranges::reverse(order);
    return true;
  }

private:
  NodeId inputAt(std::uint32_t rank) const {
    return request.input[view.isForward ? rank : problem.size() - 1 - rank];
  }

  bool isPlaced(NodeId node) const { return states[node].missing == none; }

  Slots needOf(NodeId node) const {
    std::uint32_t demand = problem.nodes[node].demand;
    return demand == none ? Slots() : view.need(problem.demands[demand]);
  }

  void prepare() {
    states.resize(problem.size());
    waiting.clear();
    queues.resize(std::min<std::size_t>(queues.size(), tuning::queuesKept));
    for (Queue& queue : queues)
      queue.heap.clear();
    room = problem.limits - problem.entry;
    for (std::uint32_t rank = problem.size(); rank-- > 0;) {
      NodeId id = inputAt(rank);
      const Node& node = problem.nodes[id];
      states[id] = measure(id);
      states[id].rank = rank;
      if (!view.isForward && node.demand != none)
        room = room + view.change(problem.demands[node.demand]);
    }
    if (request.memoryLimit == 0)
      return;
    readers.assign(problem.buffers.size(), 0);
    live = view.isForward ? problem.arguments : 0;
    for (NodeId node = 0; view.isForward && node < problem.size(); ++node)
      for (std::uint32_t buffer : problem.reads[node])
        ++readers[buffer];
  }

  /// The nodes after `id` have been measured.
  State measure(NodeId id) const {
    const Node& node = problem.nodes[id];
    State state{.missing = static_cast<std::uint32_t>(view.before(id).size())};
    if (node.role == Role::Done && node.partner == none)
      (view.isForward ? state.readyAt : state.depth) = node.latency;
    state.path = state.depth;
    for (NodeId later : view.after(id)) {
      Cycles latency = view.latency(id, later);
      state.path = std::max(state.path, plus(latency, states[later].path));
      state.depth = std::max(state.depth, plus(latency, states[later].depth));
    }
    state.path = plus(state.path, node.cost);
    if (state.depth > 0 || isHolder(node))
      state.depth = plus(state.depth, node.cost);
    return state;
  }

  bool isHolder(const Node& node) const {
    return node.role == Role::Work && node.demand != none && problem.demands[node.demand].isListed;
  }

  static void push(std::vector<Entry>& heap, const Entry& entry) {
    heap.push_back(entry);
    std::push_heap(heap.begin(), heap.end());
  }

  static void pop(std::vector<Entry>& heap) {
    std::pop_heap(heap.begin(), heap.end());
    heap.pop_back();
  }

  const Entry* top(std::vector<Entry>& heap) const {
    while (!heap.empty() && isPlaced(heap.front().node))
      pop(heap);
    return heap.empty() ? nullptr : &heap.front();
  }

  /// The end of a pair ignores the horizon, so that a slot can always be freed.
  bool closesPair(NodeId id) const {
    NodeId partner = problem.nodes[id].partner;
    return partner != none && view.opensPair(partner) && problem.nodes[partner].partner == id;
  }

  void advance() {
    while (isPlaced(inputAt(cursor)))
      ++cursor;
    for (; admitted < problem.size() && admitted < std::uint64_t{cursor} + request.horizon;
         ++admitted)
      if (NodeId node = inputAt(admitted); states[node].missing == 0 && !closesPair(node))
        release(node);
  }

  /// Queues a node that misses nothing but, perhaps, time.
  void release(NodeId id) {
    const State& state = states[id];
    if (state.readyAt > clock)
      return push(waiting, {-state.readyAt, state.rank, id});
    const Node& node = problem.nodes[id];
    Entry entry{state.path, state.rank, id, state.rank / tuning::band};
    Kind kind = Kind::Instant;
    if (view.opensPair(id)) {
      kind = Kind::Opener;
    } else if (view.isRisky(id)) {
      // When all else is placed, the first node left of a valid order fits. An invalid order is
      // mended by taking transfers in the order that they are needed.
      kind = Kind::Risky;
      bool follows = request.isInputValid || node.partner == none;
      entry.priority = -Cycles{states[follows ? id : node.partner].rank};
      entry.band = 0;
    } else if (isHolder(node)) {
      kind = Kind::Holder;
    } else if (node.cost > tuning::issueCost) {
      kind = Kind::Cover;
      entry.priority = state.depth;
    } else {
      entry.priority = 0;
    }
    Slots need = needOf(id);
    auto queue = std::ranges::find_if(
        queues, [&](const Queue& known) { return known.kind == kind && known.need == need; });
    push(queue == queues.end() ? queues.emplace_back(kind, need).heap : queue->heap, entry);
  }

  NodeId pick() {
    while (true) {
      while (top(waiting) && -waiting.front().priority <= clock) {
        NodeId node = waiting.front().node;
        pop(waiting);
        release(node);
      }
      std::array<const Queue*, 5> heads{};
      for (Queue& queue : queues) {
        if (queue.heap.empty() || !queue.need.within(room) || !top(queue.heap))
          continue;
        const Queue*& best = heads[static_cast<unsigned>(queue.kind)];
        if (!best || best->heap.front() < queue.heap.front())
          best = &queue;
      }
      auto [instant, opener, holder, cover, risky] = heads;
      if (instant)
        return instant->heap.front().node;
      // An opener goes first, so that the holder covers it, unless it shuts out a deeper holder.
      if (opener && (!holder || (opener->need + holder->need).within(room) ||
                     holder->heap.front() < opener->heap.front()))
        return opener->heap.front().node;
      if (holder)
        return holder->heap.front().node;
      if (cover)
        return pickCover(cover->heap);
      if (waiting.empty())
        return risky ? risky->heap.front().node : none;
      clock = -waiting.front().priority;
    }
  }

  static std::span<const Entry> windowOf(const std::vector<Entry>& heap) {
    return {heap.data(), std::min<std::size_t>(heap.size(), tuning::window)};
  }

  /// The deepest, unless it would run on after the next transfer ends and another fits better.
  NodeId pickCover(const std::vector<Entry>& heap) const {
    NodeId best = heap.front().node;
    if (waiting.empty())
      return best;
    Cycles gap = -waiting.front().priority - clock;
    if (problem.nodes[best].cost <= gap)
      return best;
    auto misfit = [&](NodeId node) { return std::abs(problem.nodes[node].cost - gap); };
    for (const Entry& entry : windowOf(heap))
      if (!isPlaced(entry.node) && entry.band == heap.front().band &&
          entry.priority == heap.front().priority && misfit(entry.node) < misfit(best))
        best = entry.node;
    return best;
  }

  /// Such a node is too slow to measure at every step, so it keeps its turn in the input order.
  bool isHuge(NodeId node) const { return problem.reads[node].size() > tuning::mostReadsCompared; }

  Bytes growth(NodeId node) const {
    Bytes read = 0;
    for (std::uint32_t buffer : problem.reads[node])
      if (readers[buffer] == (view.isForward ? 1U : 0U))
        read += problem.buffers[buffer];
    return view.isForward ? problem.nodes[node].results - read : read - problem.nodes[node].results;
  }

  Bytes usageWith(NodeId node) const {
    Bytes next = live + growth(node);
    return std::max(next, plus(view.isForward ? live : next, problem.nodes[node].scratch));
  }

  /// Prefers a node that frees memory, then the input order's next, then the least growth.
  NodeId pickForMemory(NodeId best) {
    NodeId next = inputAt(cursor);
    auto score = [&](NodeId node) {
      if (isHuge(node))
        return std::pair(node == next ? 1 : 2, forever);
      Bytes grown = growth(node);
      bool helps = grown <= 0 && usageWith(node) <= request.memoryLimit;
      return std::pair(helps ? 0 : 1 + (node == next ? 0 : 1), grown);
    };
    auto bestScore = score(best);
    auto consider = [&](NodeId node) {
      if (isPlaced(node) || !needOf(node).within(room) || (node != next && view.isRisky(node)))
        return;
      if (auto candidate = score(node); candidate < bestScore) {
        best = node;
        bestScore = candidate;
      }
    };
    consider(next);
    for (const Queue& queue : queues)
      for (const Entry& entry : windowOf(queue.heap))
        consider(entry.node);
    for (const Entry& entry : windowOf(waiting))
      consider(entry.node);
    return best;
  }

  void account(NodeId node) {
    live += growth(node);
    for (std::uint32_t buffer : problem.reads[node])
      view.isForward ? --readers[buffer] : ++readers[buffer];
  }

  void place(NodeId id) {
    const Node& node = problem.nodes[id];
    clock = plus(std::max(clock, states[id].readyAt), node.cost);
    states[id].missing = none;
    if (node.demand != none)
      room = room - view.change(problem.demands[node.demand]);
    Cycles sharers = 1;
    if (node.role != Role::Work && problem.isShared[node.resource])
      sharers = std::max(1, problem.limits[node.resource] - room[node.resource]);
    for (NodeId later : view.after(id)) {
      State& state = states[later];
      state.readyAt = std::max(state.readyAt, plus(clock, times(view.latency(id, later), sharers)));
      if (--state.missing == 0 && (state.rank < admitted || closesPair(later)))
        release(later);
    }
  }

  const View view;
  const Problem& problem;
  const Request& request;
  std::vector<State>& states;
  std::vector<Queue>& queues;
  std::vector<Entry>& waiting;
  std::vector<std::uint32_t>& readers;
  Cycles clock = 0;
  Slots room;
  Bytes live = 0;
  std::uint32_t cursor = 0;   ///< Every lower rank is placed.
  std::uint32_t admitted = 0; ///< Every lower rank is within the horizon.
};

bool ListScheduler::run(const View& view, const Request& request, Order& order) {
  return Pass(*this, view, request).run(order);
}

} // namespace irfarm::compiler::schedule
