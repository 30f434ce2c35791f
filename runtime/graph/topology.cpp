#include "runtime/graph/topology.h"

#include <algorithm>

namespace irfarm::graph {
namespace {

using Segments = std::map<std::size_t, Segment>::iterator;

/// The segment that starts at `offset`.
Segments splitAt(Record& record, std::size_t offset) {
  if (offset == record.size)
    return record.segments.end();
  if (offset == 0)
    return record.segments.begin();
  auto next = record.segments.upper_bound(offset);
  auto& [begin, segment] = *std::prev(next);
  if (begin == offset)
    return std::prev(next);
  for (const Segment::Provider& provider : segment.providers)
    if (provider.command)
      ++provider.command->leafCount;
  for (Command* reader : segment.readers)
    ++reader->leafCount;
  return record.segments.emplace_hint(next, offset, segment);
}

/// Where `command` is among the readers, or the one that it replaces, or else where it belongs.
auto findReader(Segment& segment, const Command& command) {
  auto key = [](const Command* reader) {
    return std::pair(reader->queueId, reader->queueId == unordered ? reader->number : 0);
  };
  return std::ranges::lower_bound(segment.readers, key(&command), {}, key);
}

bool isStale(const Edge& edge) { return edge.label.isStale(); }

} // namespace

Record& Topology::createRecord(std::size_t size, std::uint8_t* adopted) {
  Record& record = records.acquire();
  record.size = size;
  record.hostBytes = adopted;
  record.isDropped = false;
  Segment& whole = record.segments[0];
  if (adopted)
    whole.providers.push_back({host, nullptr});
  return record;
}

Command& Topology::createCommand() {
  Command& command = commands.acquire();
  command.isFinished = command.isAwaited = false;
  command.nextInQueue = nullptr;
  command.blockers = 1;
  return command;
}

void Topology::link(Command& user, Command* target, Record* label, bool carriesFailure) {
  if (target == &user)
    return;
  Handle<Record> handle = label ? Handle(*label) : Handle<Record>();
  if (!user.edges.empty()) {
    // Neighbouring segments often share their leaves.
    Edge& last = user.edges.back();
    if (last.target == target && last.label == handle) {
      last.carriesFailure |= carriesFailure;
      return;
    }
  }
  Edge& edge = edges.acquire();
  edge.user = &user;
  edge.target = target;
  edge.label = handle;
  edge.carriesFailure = carriesFailure;
  user.edges.push_back(edge);
  if (target)
    target->users.push_back(edge);
  if (label)
    label->edges.push_back(edge);
}

void Topology::erase(Edge& edge) {
  edge.ofUser.unlink();
  edge.ofTarget.unlink();
  edge.ofLabel.unlink();
  edges.release(edge);
}

std::pair<Segments, Segments> Topology::segmentsOf(const Operand& operand) {
  Record& record = *operand.record;
  if (operand.range.size() == 0)
    return {record.segments.end(), record.segments.end()};
  return {splitAt(record, operand.range.begin), splitAt(record, operand.range.end)};
}

void Topology::connect(Command& command, DeviceId place, std::vector<Move>& moves) {
  // All reads come first, since an operand may overlap one that the command overwrites.
  for (const Operand& operand : command.operands) {
    ++operand.record->uses;
    if (operand.mode == Mode::Write)
      continue;
    for (auto [at, end] = segmentsOf(operand); at != end; ++at)
      link(command, provide(*operand.record, at, place, moves), operand.record, true);
  }
  for (const Operand& operand : command.operands)
    if (operand.mode == Mode::Read)
      addReader(command, operand);
    else
      addWriter(command, operand, place);
}

Command* Topology::provide(Record& record, Segments segment, DeviceId place,
                           std::vector<Move>& moves) {
  std::vector<Segment::Provider>& providers = segment->second.providers;
  if (providers.empty())
    return nullptr;
  if (auto found = std::ranges::find(providers, place, &Segment::Provider::place);
      found != providers.end())
    return found->command;

  // Bytes pass from one device to another through the host.
  bool isUpload = place != host;
  Command* source = isUpload ? provide(record, segment, host, moves) : providers.front().command;
  auto next = std::next(segment);
  Range range{segment->first, next == record.segments.end() ? record.size : next->first};
  Command& move = createCommand();
  move.operands.push_back({&record, range, Mode::Write});
  ++record.uses;
  link(move, source, &record, true);
  moves.push_back({&move, isUpload ? place : providers.front().place, isUpload});
  providers.push_back({place, &move});
  ++move.leafCount;
  return &move;
}

void Topology::addReader(Command& command, const Operand& operand) {
  for (auto [at, end] = segmentsOf(operand); at != end; ++at) {
    std::vector<Command*>& readers = at->second.readers;
    auto found = findReader(at->second, command);
    ++command.leafCount;
    if (found == readers.end() || (*found)->queueId != command.queueId) {
      readers.insert(found, &command);
      continue;
    }
    // The queue runs that reader first anyway, so this edge costs no overlap.
    link(command, *found, operand.record, false);
    dropLeaf(**found);
    *found = &command;
  }
}

void Topology::removeReader(Command& command, const Operand& operand) {
  // No split: a later writer may have merged the segments.
  auto& segments = operand.record->segments;
  for (auto at = segments.lower_bound(operand.range.begin);
       at != segments.end() && at->first < operand.range.end; ++at) {
    auto found = findReader(at->second, command);
    if (found != at->second.readers.end() && *found == &command) {
      at->second.readers.erase(found);
      dropLeaf(command);
    }
  }
}

void Topology::addWriter(Command& command, const Operand& operand, DeviceId place) {
  auto [first, end] = segmentsOf(operand);
  if (first == end)
    return;
  for (auto at = first; at != end; ++at) {
    Segment& segment = at->second;
    if (segment.providers.empty())
      link(command, nullptr, operand.record, false);
    for (const Segment::Provider& provider : segment.providers)
      if (operand.mode == Mode::Write || provider.place != place)
        link(command, provider.command, operand.record, false);
    for (Command* reader : segment.readers)
      link(command, reader, operand.record, false);
    dropLeaves(segment);
  }
  if (auto second = std::next(first); second != end)
    operand.record->segments.erase(second, end);
  first->second.providers.push_back({place, &command});
  ++command.leafCount;
}

void Topology::dropLeaves(Segment& segment) {
  for (const Segment::Provider& provider : segment.providers)
    if (provider.command)
      dropLeaf(*provider.command);
  for (Command* reader : segment.readers)
    dropLeaf(*reader);
  segment.providers.clear();
  segment.readers.clear();
}

void Topology::dropLeaf(Command& command) {
  if (--command.leafCount == 0)
    candidates.emplace_back(command);
}

void Topology::finish(Command& command) {
  command.isFinished = true;
  for (const Operand& operand : command.operands) {
    if (command.queueId == unordered && operand.mode == Mode::Read)
      removeReader(command, operand);
    if (--operand.record->uses == 0 && operand.record->isDropped)
      destroy(*operand.record);
  }
  command.operands.clear();
  if (command.leafCount == 0)
    candidates.emplace_back(command);
}

void Topology::destroy(Record& record) {
  if (legacyCleanup) {
    eraseEdgesUpToSurvivors(record);
  } else {
    // The list spans the buffer's whole component, however many survivors lie in between.
    while (!record.edges.empty())
      erase(record.edges.front());
  }
  for (auto& [begin, segment] : record.segments)
    dropLeaves(segment);
  record.segments.erase(std::next(record.segments.begin()), record.segments.end());
  record.allocations.clear();
  record.ownBytes.reset();
  records.release(record);
}

void Topology::retire() {
  for (Handle<Command> candidate : candidates) {
    Command* command = candidate.get();
    if (!command || !command->isFinished || command->leafCount > 0)
      continue;
    // An edge to a destroyed buffer is that buffer's to remove, so its command has to stay.
    if (std::any_of(command->edges.begin(), command->edges.end(), isStale))
      continue;
    while (!command->edges.empty())
      erase(command->edges.front());
    command->users.clear_and_dispose([](Edge* edge) { edge->target = nullptr; });
    command->failure = nullptr;
    commands.release(*command);
  }
  candidates.clear();
}

Census Topology::census() const {
  return {commands.size(), commands.peak(), edges.size(), edges.count(isStale)};
}

} // namespace irfarm::graph
