#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace irfarm::farm {

/// The way to the other ranks: World, or a simulation of it. No call waits.
class Channel {
public:
  struct Received {
    std::uint32_t from;
    std::string bytes;
  };

  virtual ~Channel() = default;

  virtual std::uint32_t size() const = 0;

  virtual void send(std::uint32_t to, std::string bytes) = 0;
  /// Each rank's messages come in order.
  virtual std::optional<Received> poll() = 0;

  /// Whether it has given no sign of life for `silenceLimit()`.
  virtual bool isSilent(std::uint32_t rank) = 0;
  /// The job will end without waiting for that rank. It gets `parting` only if it is heard from
  /// again, because a message to the dead may end the sender.
  virtual void abandon(std::uint32_t rank, std::string parting) = 0;
};

} // namespace irfarm::farm
