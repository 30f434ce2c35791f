#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace irfarm::farm {

/// Encrypts one rank's messages, which hold subjects' environments, since MPI sends bytes as they
/// are. Its keys last for one job. It stops those who listen to the network; who may join a job is
/// for MPI's launcher to decide.
class Cipher {
public:
  Cipher();

  /// What the other side passes to `meet`.
  std::string publicKey() const { return {ownPublic.begin(), ownPublic.end()}; }
  /// A key that is not valid leaves the peer unknown.
  void meet(std::uint32_t peer, const std::string& key);
  bool knows(std::uint32_t peer) const { return shared.contains(peer); }

  /// For a peer that it knows.
  std::string seal(std::uint32_t peer, const std::string& text) const;
  /// Nothing if that peer did not seal it.
  std::optional<std::string> open(std::uint32_t peer, const std::string& sealed) const;

private:
  using Key = std::array<unsigned char, 32>;

  Key ownPublic{};
  Key ownSecret{};
  std::map<std::uint32_t, Key> shared;
};

} // namespace irfarm::farm
