#pragma once

#include <cstdint>

namespace irfarm::farm {

/// What mpirun or srun says of this process in its environment. It is known before MPI starts.
struct Placement {
  bool offersMpi = false; ///< The launcher serves PMI or PMIx, by which ranks find each other.
  std::uint64_t rank = 0;
  std::uint64_t ranks = 1;
};

/// That of a process alone, if no launcher started this one.
Placement ownPlacement();

} // namespace irfarm::farm
