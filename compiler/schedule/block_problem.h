#pragma once

#include "compiler/schedule/program.h"

namespace irfarm::compiler::schedule {

/// A scheduled block, region, function or nest, as the code around it sees it.
struct Summary {
  Cycles cycles = 0;
  Cycles exposed = 0; ///< The part of `cycles` spent waiting in a done.
  Bytes peakBytes = 0;
  Bytes scratch = 0; ///< The part of the peak beyond its arguments.
  Slots peak;        ///< Transfers in flight.
  Slots dones;       ///< Done ops in it, callees' included.
  /// 1 for each resource of a recursive call in it. Any transfer that stayed in flight across that
  /// call would do so at every level.
  Slots exclusive;
  Effect effect = Effect::Guarded;
};

/// Turns blocks into problems. It keeps its arrays between calls.
class ProblemBuilder {
public:
  /// `nests` holds the summaries of the block's nests, at their numbers.
  ProblemBuilder(const Program& program, const std::vector<Summary>& nests)
      : program(program), nests(nests) {}

  /// `problem.limits` must be set. With `sparesCopies`, an update in place stays below the earlier
  /// readers of its tensor.
  void build(const Program::Block& block, bool sparesCopies, Problem& problem);

  /// Changes the limits of the problem built last. A recursive call takes all that they allow.
  void setLimits(const Slots& limits, Problem& problem) const;

private:
  struct Reader {
    NodeId node;
    std::uint32_t previous;
  };

  void addUses(NodeId id, std::span<const Program::Use> uses, Problem& problem);
  void addEdge(NodeId from, NodeId to, Problem& problem);
  void addRead(NodeId id, std::uint32_t value, Problem& problem);

  const Program& program;
  const std::vector<Summary>& nests;
  std::span<const Program::Value> values;
  bool sparesCopies = true;
  std::vector<NodeId> lastSuccessor;     ///< Of each node.
  std::vector<std::uint32_t> sources;    ///< Of each start, the value that it sends.
  std::vector<NodeId> lastReader;        ///< Of each value.
  std::vector<std::uint32_t> newestRead; ///< Of each value, in `readers`, since its last update.
  std::vector<Reader> readers;
  std::vector<std::pair<std::uint32_t, const Summary*>> recursions; ///< Each with its demand.
};

} // namespace irfarm::compiler::schedule
