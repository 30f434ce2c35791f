#pragma once

// A *family* prints synthetic IR in which one dimension, its *size*, can grow. A case of one size
// is cut into *shards*, which ranks generate and measure apart. A *runnable* family also works out
// what its program must return.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm::generate {

using Params = std::map<std::string, std::string>;

/// Names one shard of one case. The same one gives the same bytes on any machine.
struct ShardSpec {
  std::string family;
  std::uint64_t size = 1; ///< The whole case, in the family's unit.
  std::uint64_t seed = 0;
  std::uint32_t shard = 0; ///< Counts from 0.
  std::uint32_t shards = 1;
  Params params;
};

struct ParamInfo {
  std::string name;
  std::string defaultValue;
  std::string help;
  std::vector<std::string> choices; ///< Empty for a whole number, from `min` to `max`.
  std::uint64_t min = 0;
  std::uint64_t max = 0;
  bool isText = false; ///< It is neither, and its family checks it.
};

/// What the parameter accepts, for help and errors: "1 to 64", or "scf, affine".
std::string allowedValues(const ParamInfo& param);

/// A family of inputs that varies one structural dimension.
struct FamilyInfo {
  std::string name;
  std::string summary;
  std::string unit;   ///< What `size` counts, in the plural.
  std::string suffix; ///< With its dot.
  std::vector<ParamInfo> params;
  double opsPerUnit = 1; ///< Roughly; it predicts the memory of a first sample.
  bool needsIrf = false; ///< It uses the bundled compiler's dialect, which no other tool reads.
  bool runnable = false; ///< It has inputs and expected results.
};

std::span<const FamilyInfo> families();

/// Throws InputError, with the nearest name.
const FamilyInfo& family(std::string_view name);

/// Throws InputError for an unknown family or parameter, or a value that is out of range.
void validate(const ShardSpec& request);

/// Of its file, which a parameter may decide. Throws as `validate` does.
std::string suffixOf(const ShardSpec& request);

/// The units in this shard. The shards of a case differ by at most one, and add up to its size.
std::uint64_t shardSize(const ShardSpec& request);

/// Streams the shard to `fd` in constant memory. Throws as `validate` does, and std::system_error
/// when a write fails. `beforeWrite` is called for each block, and may throw to give up.
void emit(const ShardSpec& request, int fd, const std::function<void()>& beforeWrite = {});

/// An element matches within `absolute + relative * |expected|`. By default `relative` suits the
/// element type, and `absolute` is that share of the array's typical magnitude.
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
};

/// How to call a program, and what it must return. The files are `.npy`.
struct Reference {
  std::string function;
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> expected;
  std::optional<Tolerance> tolerance; ///< None for a generated program, which is exact.
};

/// Stands for a replica's number in the path of an input or a result.
inline constexpr std::string_view replicaMark = "{replica}";

/// The path for each replica, or the one path if it has no such mark.
std::vector<std::filesystem::path> ofEachReplica(const std::filesystem::path& path,
                                                 std::uint32_t replicas);
/// Evaluates a runnable shard in plain C++, and writes its inputs and results into `folder`.
/// Throws as `emit` does, and InputError for a family that is not runnable.
Reference writeReference(const ShardSpec& request, const std::filesystem::path& folder);

/// Why `actual` is a wrong answer (unreadable, or its type, shape or first differing element), or
/// nothing when it matches `expected` within `tolerance`, or the rounding of its type. Throws
/// std::runtime_error when `expected` itself is unreadable, which is no fault of the subject.
std::optional<std::string> findMismatch(const std::filesystem::path& expected,
                                        const std::filesystem::path& actual,
                                        const std::optional<Tolerance>& tolerance = {});

} // namespace irfarm::generate
