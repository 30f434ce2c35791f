#include "harness/lab/farm/mpi_settings.h"

#include <cstdlib>

namespace irfarm::farm {
namespace {

void prefer(const char* name, const char* value) { ::setenv(name, value, 0); }

/// The user's value for the older name serves for both.
void preferInBoth(const char* older, const char* newer, const char* value) {
  const char* chosen = std::getenv(older);
  prefer(newer, chosen ? chosen : value);
  prefer(older, value);
}

} // namespace

// Open MPI 4's mpirun reads OMPI_MCA names, and 5's reads PRTE_MCA ones.
void setMpiDefaults() {
  prefer("OMPI_ALLOW_RUN_AS_ROOT", "1");
  prefer("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  // The farm binds each sample, and lets surplus ranks take turns.
  prefer("OMPI_MCA_hwloc_base_binding_policy", "none");
  prefer("PRTE_MCA_hwloc_default_binding_policy", "none");
  prefer("OMPI_MCA_rmaps_base_oversubscribe", "1");
  prefer("PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe");
  // The supervisor says what became of the job.
  preferInBoth("OMPI_MCA_orte_execute_quiet", "PRTE_MCA_prte_execute_quiet", "1");
  // mpirun's --enable-recovery: the other ranks outlive a lost one, and take its work.
  preferInBoth("OMPI_MCA_orte_enable_recovery", "PRTE_MCA_state_base_recoverable", "1");
  prefer("OMPI_MCA_orte_max_restarts", "0");
  // In a tree of ssh sessions, the end of any one ends the job.
  preferInBoth("OMPI_MCA_plm_rsh_no_tree_spawn", "PRTE_MCA_plm_ssh_no_tree_spawn", "1");
}

void skipUnneededFabrics() {
  for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "PE_HOSTFILE",
                           "OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile"})
    if (std::getenv(name))
      return;
  prefer("OMPI_MCA_pml", "ob1");
  prefer("OMPI_MCA_btl", "^ofi,openib,uct,usnic,tcp");
}

} // namespace irfarm::farm
