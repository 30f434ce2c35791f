#pragma once

// Settings for the launcher that this process is about to start, made through its environment.
// Open MPI reads them, and any other MPI ignores them. A variable that the user set stands.

namespace irfarm::farm {

/// No binding, any number of ranks, and a job that outlives a lost rank.
void setMpiDefaults();

/// For an mpirun whose arguments name no hosts. Unless an allocation or a hostfile does, all ranks
/// are on this node, and probing for fabrics would only cost time.
void skipUnneededFabrics();

} // namespace irfarm::farm
