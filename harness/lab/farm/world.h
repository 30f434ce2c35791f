#pragma once

#include "harness/lab/farm/channel.h"

#include <chrono>

namespace irfarm::farm {

/// The ranks of the job. A thread exchanges pulses between rank 0 and the others, so that a rank
/// which is merely busy is never taken for dead.
class World final : public Channel {
public:
  /// Whether mpirun or srun started this process.
  static bool isLaunched();
  /// The MPI library's name and version.
  static std::string library();
  static bool isOpenMpi();
  /// False for the mpirun of another kind of MPI, under which ranks hang or start alone.
  static bool fits(const std::string& mpirun);
  /// The mpirun that belongs to that library, or else the first on PATH that fits.
  static std::optional<std::string> mpirun();

  /// Whether `leave` will end the job by force, because some rank would never take part.
  static bool isBroken();
  /// Call last in main, with the exit status: MPI lasts until then. Other ranks wait here for
  /// rank 0, and none for longer than a silence. It may not return. A job that `isSupervised`
  /// is ended from outside, and needs no MPI_Abort, which is noisy.
  static void leave(int status, bool isSupervised);

  /// Without a launcher the world is this process alone, and MPI is never started. Throws
  /// InputError if several ranks were started that cannot reach each other.
  World();

  std::uint32_t rank() const;
  std::uint32_t size() const override;

  void send(std::uint32_t to, std::string bytes) override;
  std::optional<Received> poll() override;
  bool isSilent(std::uint32_t rank) override;
  void abandon(std::uint32_t rank, std::string parting) override;

  /// Whether rank 0 has gone silent, or has ended the job without this rank.
  bool isOrphaned();
};

/// Pauses between polls that lengthen with the wait, so that they add a tenth to it at most.
class Backoff {
public:
  explicit Backoff(std::chrono::microseconds longest) : longest(longest) {}

  std::chrono::microseconds next();

private:
  std::chrono::microseconds longest;
  std::chrono::microseconds waited{0};
};

} // namespace irfarm::farm
