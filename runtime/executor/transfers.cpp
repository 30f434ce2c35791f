#include "runtime/executor/transfers.h"

#include <fmt/core.h>

namespace irfarm::runtime {
namespace {

using graph::Mode;
using graph::Runner;
using graph::Task;
using module::TransferKind;

/// Times one transfer, if there is a timeline.
struct Stopwatch {
  void start() {
    if (timeline)
      begin = Timeline::Clock::now();
  }

  void stop(const Task& task) const {
    if (!timeline)
      return;
    task.synchronize();
    timeline->record(lane, number, begin);
  }

  Timeline* timeline;
  Timeline::Lane lane;
  std::uint32_t number;
  Timeline::Clock::time_point begin;
};

} // namespace

std::vector<std::int64_t> Transfers::resultShape(const Request& request) const {
  const module::Transfer& transfer = request.transfer;
  std::vector<std::int64_t> shape = request.shape;
  bool gathers = transfer.kind() == TransferKind::AllGather;
  if (!gathers && transfer.kind() != TransferKind::ReduceScatter)
    return shape;
  int dimension = transfer.dimension();
  if (dimension < 0 || dimension >= std::ssize(shape))
    throw ExecutionError(
        fmt::format("{} has no dimension {}", tensorTypeName(request.element, shape), dimension));
  std::int64_t& extent = shape[dimension];
  std::int64_t count = replicas();
  if (gathers ? extent > INT64_MAX / count : extent % count != 0)
    throw ExecutionError(fmt::format("dimension {} is {}, which {} replicas cannot {}", dimension,
                                     extent, count, gathers ? "join" : "split evenly"));
  extent = gathers ? extent * count : extent / count;
  if (transfer.extent() != module::dynamicExtent && extent != transfer.extent())
    throw ExecutionError(fmt::format("on {}, dimension {} of its result is {}, and must be {}",
                                     count == 1 ? "one replica" : fmt::format("{} replicas", count),
                                     dimension, extent, transfer.extent()));
  return shape;
}

unsigned Transfers::takeSlot(TransferKind kind) {
  auto& [queues, free] = slotsOf(kind);
  if (free.empty()) {
    queues.push_back(graph.createQueue(device));
    return queues.size() - 1;
  }
  unsigned slot = free.back();
  free.pop_back();
  return slot;
}

Transfers::InFlight Transfers::start(const Request& request, const graph::Buffer& source,
                                     const graph::Buffer& target) {
  TransferKind kind = request.transfer.kind();
  Timeline::Lane lane{setting.replica, kind, takeSlot(kind)};
  graph::QueueId queue = slotsOf(kind).queues[lane.slot];
  Stopwatch stopwatch{setting.timeline, lane, request.number};
  Runner runner = source.size() < backgroundTransferBytes ? Runner::Any : Runner::Worker;

  if (kind == TransferKind::Copy || replicas() == 1) {
    auto copy = [stopwatch, bytes = source.size()](const Task& task) mutable {
      stopwatch.start();
      task.device().copy(task.queue(), task.buffers()[0], task.buffers()[1], bytes);
      stopwatch.stop(task);
    };
    return {
        lane,
        graph.submit(queue, {source.access(Mode::Read), target.access(Mode::Write)}, copy, runner),
        source};
  }

  stopwatch.start();
  graph::Gate gate = graph.createGate();
  graph::Event everyoneArrived = gate.event();
  auto seat =
      setting.collectives->join(setting.replica, request.transfer, {request.element, request.shape},
                                request.place, std::move(gate));
  auto receive = [stopwatch, result = seat->result()](const Task& task) mutable {
    task.device().upload(task.queue(), result.bytes(), task.buffers()[0], 0);
    stopwatch.stop(task);
  };
  auto send = [seat = std::move(seat)](const Task& task) {
    seat->contribute([&](std::span<std::uint8_t> bytes) {
      task.device().download(task.queue(), task.buffers()[0], 0, bytes);
      task.synchronize();
    });
  };
  graph.submit(queue, {source.access(Mode::Read)}, std::move(send), runner);
  return {lane,
          graph.submit(queue, {target.access(Mode::Write)}, std::move(receive), runner,
                       {everyoneArrived}),
          source};
}

void Transfers::done(const InFlight& transfer, graph::QueueId compute) {
  graph.submit(compute, {}, nullptr, Runner::Caller, {transfer.end});
  slotsOf(*transfer.lane.kind).free.push_back(transfer.lane.slot);
}

} // namespace irfarm::runtime
