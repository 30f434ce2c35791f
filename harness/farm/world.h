#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace irfarm::farm {

/// The ranks of the job, and the only code that sees MPI. Use it from the main thread. Nothing here
/// waits inside MPI, which would spin on a core that a sample needs.
class World {
public:
  struct Letter {
    std::uint32_t from;
    std::string bytes;
  };

  /// Whether mpirun or srun started this process.
  static bool isLaunched();
  /// The MPI library's name and version.
  static std::string library();
  /// The mpirun that belongs to that library, or else the one on PATH.
  static std::optional<std::string> mpirun();

  /// Without a launcher the world is this process alone, and MPI is never started.
  World();
  ~World();

  std::uint32_t rank() const { return ownRank; }
  std::uint32_t size() const { return ranks; }

  void send(std::uint32_t to, std::string bytes);
  std::optional<Letter> poll();

  /// Has the destructor end the job by force, because a rank that is gone would never finalize.
  void abandon() { abandoned = true; }

private:
  struct Transfers;

  std::unique_ptr<Transfers> transfers; ///< Null without MPI.
  std::uint32_t ownRank = 0;
  std::uint32_t ranks = 1;
  bool abandoned = false;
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
