#include "runtime/executor/collectives.h"

#include "runtime/executor/combine.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <thread>

namespace irfarm::runtime {
namespace {

using module::TransferKind;

/// Stops a replica because of another's error, which is the one to report.
struct PeerFailed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An error of no replica in particular.
struct Disagreement : ExecutionError {
  using ExecutionError::ExecutionError;
};

void throwCause(const std::vector<std::exception_ptr>& errors) {
  std::exception_ptr consequence;
  for (std::size_t replica = 0; replica < errors.size(); ++replica) {
    try {
      if (errors[replica])
        std::rethrow_exception(errors[replica]);
    } catch (const PeerFailed&) {
      consequence = errors[replica];
    } catch (const Disagreement&) {
      throw;
    } catch (const ExecutionError& error) {
      throw ExecutionError(fmt::format("replica {}: {}", replica, error.what()));
    }
  }
  if (consequence)
    std::rethrow_exception(consequence);
}

struct Part {
  module::Transfer transfer;
  Array source;
  std::string_view place;
  graph::Gate gate;
  bool hasData = false;
  std::exception_ptr failure; ///< Of fetching the data.
};

bool agree(const Part& first, const Part& second) {
  auto terms = [](const module::Transfer& transfer) {
    return std::tuple(transfer.kind(), transfer.combiner(), transfer.dimension(), transfer.shift());
  };
  return terms(first.transfer) == terms(second.transfer) &&
         first.source.element == second.source.element && first.source.shape == second.source.shape;
}

std::string describe(const Part& part) {
  constexpr std::array combiners{"add", "mul", "min", "max"};
  const module::Transfer& transfer = part.transfer;
  TransferKind kind = transfer.kind();
  std::string text =
      fmt::format("{} of {}", part.place, tensorTypeName(part.source.element, part.source.shape));
  if (kind == TransferKind::AllReduce || kind == TransferKind::ReduceScatter)
    text += fmt::format(", combiner {}", combiners.at(static_cast<int>(transfer.combiner())));
  if (kind == TransferKind::AllGather || kind == TransferKind::ReduceScatter)
    text += fmt::format(", dimension {}", transfer.dimension());
  if (kind == TransferKind::Permute)
    text += fmt::format(", shift {}", transfer.shift());
  return text;
}

/// The bytes from one index of the dimensions before the transfer's to the next.
std::size_t rowBytes(const Part& part) {
  return byteSize(part.source.element,
                  std::span(part.source.shape).subspan(part.transfer.dimension()));
}

} // namespace

struct Collectives::Round {
  /// Leaves the result in `whole`. Replica order makes float results repeatable.
  void merge() {
    Part& first = *parts.front();
    if (first.transfer.kind() != TransferKind::AllGather) {
      whole = std::move(first.source.data);
      for (std::size_t replica = 1; replica < parts.size(); ++replica)
        combine(first.transfer.combiner(), first.source.element, whole,
                parts[replica]->source.data);
      return;
    }
    std::size_t bytes = first.source.data.size();
    std::size_t row = bytes > 0 ? rowBytes(first) : 0;
    whole.reserve(bytes * parts.size());
    for (std::size_t at = 0; at < bytes; at += row)
      for (const std::optional<Part>& part : parts)
        whole.insert(whole.end(), &part->source.data[at], &part->source.data[at] + row);
  }

  std::uint64_t number = 0;
  std::vector<std::optional<Part>> parts; ///< By replica.
  std::size_t arrived = 0;
  std::size_t absent = 0; ///< Replicas that ended without starting it.
  std::mutex merging;
  bool isMerged = false;
  std::vector<std::uint8_t> whole;
};

std::span<const std::uint8_t> Collectives::Result::bytes() {
  const Part& own = *round->parts[replica];
  std::int64_t count = std::ssize(round->parts);
  if (own.transfer.kind() == TransferKind::Permute)
    return round->parts[(replica + count - own.transfer.shift() % count) % count]->source.data;
  if (std::scoped_lock turn(round->merging); !round->isMerged) {
    round->merge();
    round->isMerged = true;
  }
  const std::vector<std::uint8_t>& whole = round->whole;
  if (own.transfer.kind() != TransferKind::ReduceScatter || whole.empty())
    return whole;
  std::size_t row = rowBytes(own);
  std::size_t piece = row / count;
  share.reserve(whole.size() / count);
  for (std::size_t at = replica * piece; at < whole.size(); at += row)
    share.insert(share.end(), &whole[at], &whole[at] + piece);
  return share;
}

std::shared_ptr<Collectives::Seat> Collectives::join(unsigned replica,
                                                     const module::Transfer& transfer, Array source,
                                                     std::string_view place, graph::Gate gate) {
  std::scoped_lock lock(mutex);
  std::uint64_t number = members[replica].started++;
  std::shared_ptr<Round>& round = rounds[number];
  if (!round) {
    round = std::make_shared<Round>();
    round->number = number;
    round->parts.resize(members.size());
    round->absent = std::ranges::count_if(
        members, [](const Member& member) { return member.status != Status::Running; });
  }
  round->parts[replica].emplace(Part{transfer, std::move(source), place, std::move(gate)});
  return std::make_shared<Seat>(*this, round, replica);
}

void Collectives::Seat::contribute(const std::function<void(std::span<std::uint8_t>)>& fetch) {
  Part& part = *round->parts[replica];
  try {
    part.source.data.resize(byteSize(part.source.element, part.source.shape));
    fetch(part.source.data);
    part.hasData = true;
  } catch (...) {
    part.failure = std::current_exception();
  }
}

Collectives::Result Collectives::Seat::result() const {
  Result result;
  result.round = round;
  result.replica = replica;
  return result;
}

// NOLINTNEXTLINE(bugprone-exception-escape): it throws only when the heap is spent.
Collectives::Seat::~Seat() {
  std::scoped_lock lock(collectives.mutex);
  ++round->arrived;
  if (collectives.settle(*round))
    collectives.rounds.erase(round->number);
}

void Collectives::leave(unsigned replica, Status status) {
  std::scoped_lock lock(mutex);
  members[replica].status = status;
  for (auto at = rounds.lower_bound(members[replica].started); at != rounds.end();) {
    ++at->second->absent;
    at = settle(*at->second) ? rounds.erase(at) : std::next(at);
  }
}

bool Collectives::settle(Round& round) {
  if (round.arrived + round.absent < members.size())
    return false;
  std::exception_ptr verdict = judge(round);
  for (std::optional<Part>& part : round.parts)
    if (part)
      part->gate.open(part->failure ? part->failure : verdict);
  return true;
}

std::exception_ptr Collectives::judge(const Round& round) const {
  const std::vector<std::optional<Part>>& parts = round.parts;
  for (std::size_t replica = 0; replica < parts.size(); ++replica)
    if (parts[replica] ? !parts[replica]->hasData : members[replica].status == Status::Failed)
      return std::make_exception_ptr(
          PeerFailed(fmt::format("replica {} failed before collective {}", replica, round.number)));
  auto action = [&](std::size_t replica) {
    return parts[replica] ? fmt::format("replica {} starts {}", replica, describe(*parts[replica]))
                          : fmt::format("replica {} returns without it", replica);
  };
  for (std::size_t replica = 1; replica < parts.size(); ++replica) {
    const std::optional<Part>& part = parts[replica];
    if (parts[0] && part ? !agree(*parts[0], *part) : parts[0] || part)
      return std::make_exception_ptr(
          Disagreement(fmt::format("the replicas disagree on collective {}: {}; {}", round.number,
                                   action(0), action(replica))));
  }
  return nullptr;
}

void Collectives::runReplicas(const std::function<void(unsigned)>& program) {
  if (replicas() == 1)
    return program(0);
  std::vector<std::exception_ptr> errors(replicas());
  auto runOne = [&](unsigned replica) {
    try {
      program(replica);
    } catch (...) {
      errors[replica] = std::current_exception();
    }
    leave(replica, errors[replica] ? Status::Failed : Status::Returned);
  };
  std::vector<std::jthread> threads;
  threads.reserve(replicas());
  for (unsigned replica = 1; replica < replicas(); ++replica) {
    try {
      threads.emplace_back(runOne, replica);
    } catch (const std::system_error& error) {
      errors[replica] = std::make_exception_ptr(
          ExecutionError(fmt::format("cannot start its thread: {}", error.what())));
      leave(replica, Status::Failed);
    }
  }
  runOne(0);
  threads.clear();
  throwCause(errors);
}

std::string_view nameOf(TransferKind kind) {
  constexpr std::array names{"copy", "all_reduce", "all_gather", "reduce_scatter", "permute"};
  return names.at(static_cast<std::size_t>(kind));
}

} // namespace irfarm::runtime
