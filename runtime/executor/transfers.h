#pragma once

#include "runtime/executor/collectives.h"
#include "runtime/executor/timeline.h"

#include <array>

namespace irfarm::runtime {

/// How one replica runs. What it points at must outlive the executor.
struct Setting {
  Collectives* collectives = nullptr; ///< Null for a lone replica.
  unsigned replica = 0;
  /// With one, every kernel and transfer is waited for on the device, so that it can be timed.
  Timeline* timeline = nullptr;
  bool legacyCleanup = false;
};

/// A smaller transfer is made by the thread that starts it. Waking another costs that thread
/// several microseconds, in which it could have copied about this much.
inline constexpr std::size_t backgroundTransferBytes = 64 << 10;

/// A replica's transfers. Each takes a slot of its kind from start to done, and a slot is a queue.
class Transfers {
public:
  struct Request {
    std::uint32_t number; ///< In the module.
    const module::Transfer& transfer;
    std::string_view place; ///< Lives as long as the module.
    module::Element element;
    const std::vector<std::int64_t>& shape; ///< Of the source.
  };

  struct InFlight {
    Timeline::Lane lane;
    graph::Event end;
    /// Held until the done, so that no buffer's end depends on timing.
    graph::Buffer source;
  };

  Transfers(graph::Graph& graph, graph::DeviceId device, const Setting& setting)
      : graph(graph), device(device), setting(setting) {}

  /// Throws ExecutionError if it does not suit the number of replicas.
  std::vector<std::int64_t> resultShape(const Request& request) const;

  InFlight start(const Request& request, const graph::Buffer& source, const graph::Buffer& target);
  /// Makes `compute` wait, and frees the slot. Throws the transfer's failure.
  void done(const InFlight& transfer, graph::QueueId compute);

private:
  struct Slots {
    std::vector<graph::QueueId> queues;
    std::vector<unsigned> free;
  };

  unsigned replicas() const { return setting.collectives ? setting.collectives->replicas() : 1; }
  Slots& slotsOf(module::TransferKind kind) { return slots.at(static_cast<std::size_t>(kind)); }
  unsigned takeSlot(module::TransferKind kind);

  graph::Graph& graph;
  graph::DeviceId device;
  Setting setting;
  std::array<Slots, static_cast<std::size_t>(module::TransferKind::MAX) + 1> slots;
};

} // namespace irfarm::runtime
