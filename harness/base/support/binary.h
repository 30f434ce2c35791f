#pragma once

// Values as bytes, through cereal, for readers of the same build: other ranks, and caches.

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <filesystem>
#include <sstream>

/// Names all of a struct's members, in namespace cereal. It stops compiling when one is added.
#define IRFARM_MEMBERS(Type, ...)                                                                  \
  template <class Archive>                                                                         \
  void serialize(Archive& archive, irfarm::Type& whole) {                                          \
    auto& [__VA_ARGS__] = whole;                                                                   \
    archive(__VA_ARGS__);                                                                          \
  }

namespace cereal {

template <class Archive>
void serialize(Archive& archive, std::filesystem::path& path) {
  std::string text = path;
  archive(text);
  if constexpr (Archive::is_loading::value)
    path = text;
}

} // namespace cereal

namespace irfarm {

template <class T>
std::string toBytes(const T& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  archive(value);
  return std::move(stream).str();
}

template <class T>
T fromBytes(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  cereal::BinaryInputArchive archive(stream);
  T value;
  archive(value);
  return value;
}

} // namespace irfarm
