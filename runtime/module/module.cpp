#include "runtime/module/module.h"

#include "runtime/module/bytecode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fmt/core.h>

namespace irfarm::module {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Header {
  std::array<char, 4> magic;
  std::uint32_t version;
  std::uint64_t payloadBytes;
  std::uint64_t checksum;
};

/// Each step is a bijection, so damage within one word always shows.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = bytes.size();
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min<std::size_t>(8, bytes.size() - at));
    sum = std::rotl(sum ^ word, 29) * 0x9e3779b97f4a7c15;
  }
  return sum;
}

std::string_view elementName(Element element) {
  constexpr std::array names{"i1", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "bf16"};
  return names.at(static_cast<std::size_t>(element));
}

void verifyType(const TypeT& type) {
  if (type.element > Element::MAX || (!type.is_tensor && !type.shape.empty()) ||
      std::ranges::any_of(type.shape, [](std::int64_t extent) { return extent < dynamicExtent; }))
    throw InputError("the module has an invalid type");
}

void verifyContents(const ModuleT& module) {
  for (const auto& constant : module.constants) {
    verifyType(*constant->type);
    if (constant->data.size() != byteSize(constant->type->element, constant->type->shape))
      throw InputError("the module has a constant whose size does not match its type");
  }
  for (const auto& kernel : module.kernels)
    if (kernel->grain == 0 ||
        std::ranges::any_of(kernel->grid, [](const GridAxis& axis) { return axis.tile() == 0; }))
      throw InputError(fmt::format("kernel {} has an empty tile", kernel->name));
  for (const Transfer& transfer : module.transfers)
    if (transfer.kind() > TransferKind::MAX || transfer.combiner() > Combiner::MAX)
      throw InputError("the module has a transfer of an unknown kind");
  for (const auto& function : module.functions) {
    for (const auto* types : {&function->arguments, &function->results})
      for (const auto& type : *types)
        verifyType(*type);
    verifyBytecode(module, *function);
  }
}

template <class T, class Test>
bool allOf(const flatbuffers::Vector<T>* items, Test test) {
  return !items || std::all_of(items->begin(), items->end(), test);
}

/// The verifier checks where a vector's length lies, but not its elements, which may need 8 bytes.
bool isAligned(const Module& module) {
  const auto fits = [](const auto* items) {
    return !items || items->size() == 0 ||
           reinterpret_cast<std::uintptr_t>(items->Data()) % alignof(std::int64_t) == 0;
  };
  const auto hasShape = [&](const Type* type) { return fits(type->shape()); };
  return fits(module.transfers()) &&
         allOf(module.constants(), [&](const Constant* each) { return hasShape(each->type()); }) &&
         allOf(module.functions(), [&](const Function* each) {
           return allOf(each->arguments(), hasShape) && allOf(each->results(), hasShape);
         });
}

} // namespace

unsigned bitWidth(Element element) {
  constexpr std::array widths{1U, 8U, 16U, 32U, 64U, 16U, 32U, 64U, 16U};
  return widths[static_cast<std::size_t>(element)];
}

std::string tensorTypeName(Element element, std::span<const std::int64_t> shape) {
  std::string name = "tensor<";
  for (std::int64_t extent : shape)
    name += extent == dynamicExtent ? "?x" : fmt::format("{}x", extent);
  return fmt::format("{}{}>", name, elementName(element));
}

std::string typeName(const TypeT& type) {
  return type.is_tensor ? tensorTypeName(type.element, type.shape)
                        : std::string(elementName(type.element));
}

std::size_t byteSize(Element element, std::span<const std::int64_t> shape) {
  std::int64_t bytes = std::ranges::count(shape, 0) > 0 ? 0 : byteWidth(element);
  for (std::int64_t extent : shape) {
    if (extent < 0)
      throw InputError(fmt::format("extent {} is negative", extent));
    if (__builtin_mul_overflow(bytes, extent, &bytes))
      throw InputError(fmt::format("{} is too large", tensorTypeName(element, shape)));
  }
  return static_cast<std::size_t>(bytes);
}

std::string serialize(const ModuleT& module) {
  // The builder does not check its limit, so bound the size first. 128 bytes cover any table.
  std::size_t bound = 4096 + module.image.size();
  auto typeBound = [](const TypeT& type) { return 128 + 8 * type.shape.size(); };
  auto textBound = [](const std::vector<std::string>& texts) {
    std::size_t bytes = 0;
    for (const std::string& text : texts)
      bytes += 16 + text.size();
    return bytes;
  };
  for (const auto& constant : module.constants)
    bound += typeBound(*constant->type) + constant->data.size();
  for (const auto& kernel : module.kernels)
    bound += 128 + kernel->name.size() + 8 * (kernel->grid.size() + kernel->reduced.size()) +
             textBound(kernel->assertions);
  for (const auto* texts : {&module.messages, &module.watches, &module.transfer_names})
    bound += textBound(*texts);
  bound += sizeof(Transfer) * module.transfers.size();
  for (const auto& function : module.functions) {
    bound += 128 + function->name.size() + 4 * function->code.size();
    for (const auto* types : {&function->arguments, &function->results})
      for (const auto& type : *types)
        bound += typeBound(*type);
  }
  if (bound >= FLATBUFFERS_MAX_BUFFER_SIZE)
    throw InputError(fmt::format("the module needs about {} bytes; the limit is 2 GiB", bound));

  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(Module::Pack(builder, &module));
  return withHeader({reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()});
}

std::string withHeader(std::string_view payload) {
  Header header{{}, formatVersion, payload.size(), checksum(payload)};
  std::ranges::copy(fileMagic, header.magic.begin());
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(payload);
}

ModuleT deserialize(std::string_view bytes) {
  if (!bytes.starts_with(fileMagic))
    throw InputError("not an irfarm module; irfarm-compile writes those");
  Header header{};
  if (bytes.size() < sizeof header)
    throw InputError("the module is truncated inside its header");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version != formatVersion)
    throw InputError(fmt::format("the module has format version {}, and this runtime reads "
                                 "version {}; compile it with the matching irfarm-compile",
                                 header.version, formatVersion));
  std::string_view payload = bytes.substr(sizeof header);
  if (header.payloadBytes >= FLATBUFFERS_MAX_BUFFER_SIZE)
    throw InputError("the module is damaged: its header gives a size over the limit of 2 GiB");
  if (payload.size() < header.payloadBytes)
    throw InputError(fmt::format("the module is truncated: it has {} of {} bytes", bytes.size(),
                                 header.payloadBytes + sizeof header));
  if (payload.size() != header.payloadBytes || checksum(payload) != header.checksum)
    throw InputError("the module is damaged: its checksum does not match");

  const auto* data = reinterpret_cast<const std::uint8_t*>(payload.data());
  // A table takes 4 bytes and more, unless it is listed many times, and would be unpacked as often.
  flatbuffers::Verifier verifier(data, payload.size(), /*max_depth=*/64,
                                 /*max_tables=*/payload.size() / 4);
  if (!VerifyModuleBuffer(verifier) || !isAligned(*GetModule(data)))
    throw InputError("the module is damaged: its tables are malformed");
  ModuleT module;
  GetModule(data)->UnPackTo(&module);
  verifyContents(module);
  return module;
}

} // namespace irfarm::module
