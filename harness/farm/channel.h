#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace irfarm::farm {

/// The way to the other ranks: World, or a simulation of it. No call waits.
class Channel {
public:
  struct Letter {
    std::uint32_t from;
    std::string bytes;
  };

  virtual ~Channel() = default;

  virtual std::uint32_t size() const = 0;

  virtual void send(std::uint32_t to, std::string bytes) = 0;
  /// Each rank's letters come in order.
  virtual std::optional<Letter> poll() = 0;

  /// Whether it has given no sign of life for `silenceLimit()`.
  virtual bool isSilent(std::uint32_t rank) = 0;
  /// The job will end without waiting for that rank. It gets `lastLetter` only if it is heard from
  /// again, because a letter to the dead may end the sender.
  virtual void abandon(std::uint32_t rank, std::string lastLetter) = 0;
};

} // namespace irfarm::farm
