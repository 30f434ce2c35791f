#pragma once

// The little of HDF5 that a run's file needs: groups of columns, and attributes. Everything in a
// file is checksummed, so damage is an error rather than a wrong number. Failures throw
// std::runtime_error.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace irfarm::store::h5 {

using Column =
    std::variant<std::vector<std::uint8_t>, std::vector<std::uint32_t>, std::vector<std::uint64_t>,
                 std::vector<double>, std::vector<std::string>>;

/// Owns an HDF5 identifier.
class Handle {
public:
  /// `action` says what failed, if `id` is an error.
  Handle(std::int64_t id, const std::string& action);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  operator std::int64_t() const { return id; }

private:
  std::int64_t id;
};

class File {
public:
  /// Opens read-only, without locks, which fail on NFS and Lustre.
  explicit File(const std::filesystem::path& path);

  /// The bytes of a new file that `fill` writes. It is made in memory, because the library does not
  /// recover from a full disk.
  static std::string build(const std::function<void(File&)>& fill);

  /// Makes the groups on `path` as needed.
  void writeColumn(const std::string& path, const Column& column);
  /// Sets an attribute of the object at `path` to the single element of `value`.
  void writeAttribute(const std::string& path, const std::string& name, const Column& value);

  /// The groups above it must exist.
  bool has(const std::string& path) const;

  // These convert to the type that `column` or `value` already holds.
  void readColumn(const std::string& path, Column& column) const;
  void readAttribute(const std::string& path, const std::string& name, Column& value) const;

private:
  explicit File(std::int64_t id) : file(id, "create the file") {}

  Handle file;
};

} // namespace irfarm::store::h5
