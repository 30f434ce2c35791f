#include "harness/lab/farm/cipher.h"

#include <sodium.h>
#include <stdexcept>

namespace irfarm::farm {
namespace {

constexpr std::size_t nonceBytes = crypto_box_NONCEBYTES;
constexpr std::size_t addedBytes = nonceBytes + crypto_box_MACBYTES;

unsigned char* bytesOf(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }
const unsigned char* bytesOf(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

} // namespace

Cipher::Cipher() {
  if (sodium_init() < 0)
    throw std::runtime_error("libsodium cannot start");
  crypto_box_keypair(ownPublic.data(), ownSecret.data());
}

void Cipher::meet(std::uint32_t peer, const std::string& key) {
  if (Key common{}; key.size() == ownPublic.size() &&
                    crypto_box_beforenm(common.data(), bytesOf(key), ownSecret.data()) == 0)
    shared.emplace(peer, common);
}

std::string Cipher::seal(std::uint32_t peer, const std::string& text) const {
  std::string sealed(addedBytes + text.size(), '\0');
  randombytes_buf(sealed.data(), nonceBytes);
  crypto_box_easy_afternm(bytesOf(sealed) + nonceBytes, bytesOf(text), text.size(), bytesOf(sealed),
                          shared.at(peer).data());
  return sealed;
}

std::optional<std::string> Cipher::open(std::uint32_t peer, const std::string& sealed) const {
  if (!knows(peer) || sealed.size() < addedBytes)
    return std::nullopt;
  std::string text(sealed.size() - addedBytes, '\0');
  if (crypto_box_open_easy_afternm(bytesOf(text), bytesOf(sealed) + nonceBytes,
                                   sealed.size() - nonceBytes, bytesOf(sealed),
                                   shared.at(peer).data()) != 0)
    return std::nullopt;
  return text;
}

} // namespace irfarm::farm
