#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>

namespace irfarm::farm {

/// The only code that sees MPI. One thread at a time may use it. Between its start and its end
/// nothing waits inside MPI, which would spin on a core that a sample needs.
class MpiLink {
public:
  struct Packet {
    std::uint32_t peer;
    int tag;
    std::string bytes;
  };

  /// The MPI library's name and version.
  static std::string library();

  /// Waits for all ranks.
  MpiLink();
  ~MpiLink();

  std::uint32_t rank() const { return ownRank; }
  std::uint32_t size() const { return ranks; }

  /// One that cannot be delivered is dropped.
  void send(Packet packet);
  /// Each peer's come in order, and a slow one holds up no other peer's.
  std::optional<Packet> receive();
  /// Advances those on their way out. True once none is left.
  bool flush();

  /// Waits for all ranks.
  static void finalize();
  /// Ends every rank that the launcher will end.
  [[noreturn]] static void abort(int status);

private:
  struct Transfer;

  // On MPI's own thread.
  void start();
  bool advance();
  std::optional<Packet> takeIn();

  std::list<Transfer> outgoing;
  std::list<Transfer> incoming;
  std::uint32_t ownRank = 0;
  std::uint32_t ranks = 1;
};

} // namespace irfarm::farm
