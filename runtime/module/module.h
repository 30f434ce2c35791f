#pragma once

// The module file: all that the compiler and the runtime share. It is a fixed header (magic, format
// version, size, checksum) and then the FlatBuffer of module.fbs. A module holds native code and is
// trusted: the checks here catch accidents, not malice.

#include "runtime/module/module_generated.h"

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace irfarm::module {

inline constexpr std::string_view fileMagic = "IRFM";

inline constexpr std::uint32_t formatVersion = 2;
inline constexpr std::int64_t dynamicExtent = -1;
/// Kernels may assume it of every buffer's address.
inline constexpr std::size_t bufferAlignment = 16;
/// In all the calls that are open at once.
inline constexpr std::uint32_t maxCells = 1U << 24;

/// A file or an argument that can't be used, as opposed to a program that fails while it runs.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a kernel writes to its fault word before its workgroup stops. The values from
/// FirstAssertion on count through the kernel's `assertions`.
enum class Fault : std::uint32_t { None, OutOfBounds, DivisionByZero, FirstAssertion };

/// Runs one workgroup of a host kernel. `buffers` are the input tensors, the outputs, and the fault
/// word. `scalars` are the scalar inputs as zero-extended bits, then every extent of every tensor.
using HostKernel = void (*)(void* const* buffers, const std::uint64_t* scalars,
                            std::uint64_t workgroup);

unsigned bitWidth(Element element);
inline unsigned byteWidth(Element element) { return (bitWidth(element) + 7) / 8; }

/// In MLIR's spelling, such as `tensor<?x4xf32>`.
std::string tensorTypeName(Element element, std::span<const std::int64_t> shape);
std::string typeName(const TypeT& type);

/// The size of a dense tensor. Throws InputError for a negative extent or an overflow.
std::size_t byteSize(Element element, std::span<const std::int64_t> shape);

/// Throws InputError if the module passes the 2 GiB limit of FlatBuffers.
std::string serialize(const ModuleT& module);

/// The file around a finished FlatBuffer.
std::string withHeader(std::string_view payload);

/// Verifies the header, the FlatBuffer and the bytecode. Throws InputError.
ModuleT deserialize(std::string_view bytes);

} // namespace irfarm::module
