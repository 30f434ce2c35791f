#include "harness/store/h5_file.h"

#include "harness/base/support/text.h"

#include <algorithm>
#include <cstring>
#include <hdf5.h>
#include <stdexcept>

// Such a library would take every run that another wrote for damaged.
#ifndef H5_HAVE_FILTER_DEFLATE
#error "irfarm needs an HDF5 that was built with zlib; set HDF5_ROOT"
#endif

namespace irfarm::store::h5 {
namespace {

constexpr std::size_t chunkBytes = 1 << 18;
constexpr unsigned deflateLevel = 4;

[[noreturn]] void fail(const std::string& action) {
  std::string cause;
  const auto takeInnermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc)
      *static_cast<std::string*>(text) = std::string(": ") + error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, takeInnermost, &cause);
  throw std::runtime_error("HDF5 cannot " + action + cause);
}

void check(herr_t status, const std::string& action) {
  if (status < 0)
    fail(action);
}

hid_t nativeType(const std::vector<std::uint8_t>&) { return H5T_NATIVE_UINT8; }
hid_t nativeType(const std::vector<std::uint32_t>&) { return H5T_NATIVE_UINT32; }
hid_t nativeType(const std::vector<std::uint64_t>&) { return H5T_NATIVE_UINT64; }
hid_t nativeType(const std::vector<double>&) { return H5T_NATIVE_DOUBLE; }

/// Fixed in length, since variable-length strings are neither compressed nor checksummed.
hid_t textType(std::size_t width) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, width);
  H5Tset_cset(type, H5T_CSET_UTF8);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

/// Calls `write(type, count, bytes)`.
template <class Write>
void withBytes(const Column& column, Write write) {
  std::visit(
      [&]<class Value>(const std::vector<Value>& values) {
        if constexpr (std::is_same_v<Value, std::string>) {
          std::vector<std::string> texts(values.size());
          std::ranges::transform(values, texts.begin(), validUtf8);
          std::size_t width = 1;
          for (const std::string& text : texts)
            width = std::max(width, text.size());
          std::string packed(width * texts.size(), '\0');
          for (std::size_t row = 0; row < texts.size(); ++row)
            texts[row].copy(&packed[row * width], width);
          write(Handle(textType(width), "make a type"), texts.size(), packed.data());
        } else {
          write(nativeType(values), values.size(), values.data());
        }
      },
      column);
}

/// Calls `read(type, bytes)` to fill `column` with what is stored as `type` in `space`.
template <class Read>
void fill(Column& column, hid_t type, hid_t space, Read read) {
  const auto count =
      static_cast<std::size_t>(std::max<hssize_t>(H5Sget_simple_extent_npoints(space), 0));
  std::visit(
      [&]<class Value>(std::vector<Value>& values) {
        values.resize(count);
        if (count == 0)
          return;
        if constexpr (std::is_same_v<Value, std::string>) {
          if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0)
            throw std::runtime_error("text is not stored as strings of fixed length");
          const std::size_t width = H5Tget_size(type);
          std::string packed(width * count, '\0');
          read(type, packed.data());
          for (std::size_t row = 0; row < count; ++row)
            values[row].assign(&packed[row * width], ::strnlen(&packed[row * width], width));
        } else {
          read(nativeType(values), values.data());
        }
      },
      column);
}

hid_t newAccessList() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return H5Pcreate(H5P_FILE_ACCESS);
}

hid_t openForReading(const std::filesystem::path& path) {
  const Handle access(newAccessList(), "make a property list");
  check(H5Pset_file_locking(access, false, true), "turn locking off");
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  if (file < 0)
    fail("open it");
  return file;
}

/// Has the in-memory driver keep its image in a std::string, which is whole once the file closes.
/// H5Fget_file_image would do, but leaves a wrong superblock checksum in some releases.
H5FD_file_image_callbacks_t keepImageIn(std::string& image) {
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t,
                               void* bytes) -> void* {
    static_cast<std::string*>(bytes)->resize(size);
    return static_cast<std::string*>(bytes)->data();
  };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; };
  callbacks.udata_copy = [](void* bytes) { return bytes; };
  callbacks.udata_free = [](void*) -> herr_t { return 0; };
  callbacks.udata = &image;
  return callbacks;
}

} // namespace

Handle::Handle(std::int64_t id, const std::string& action) : id(id) {
  if (id < 0)
    fail(action);
}

Handle::~Handle() { H5Idec_ref(id); }

File::File(const std::filesystem::path& path) : file(openForReading(path), "open it") {}

std::string File::build(const std::function<void(File&)>& fill) {
  std::string image;
  {
    const Handle access(newAccessList(), "make a property list");
    H5FD_file_image_callbacks_t callbacks = keepImageIn(image);
    check(H5Pset_fapl_core(access, 1, false), "use memory for the file");
    check(H5Pset_file_image_callbacks(access, &callbacks), "use memory for the file");
    // The first format whose every structure has a checksum.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), "choose a format");
    // The driver first tries to open this name on disk, so it is one that cannot exist.
    File file(H5Fcreate("/dev/null/run.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    fill(file);
    check(H5Fflush(file.file, H5F_SCOPE_GLOBAL), "finish the file");
  }
  return image;
}

void File::writeColumn(const std::string& path, const Column& column) {
  const std::string action = "write " + path;
  withBytes(column, [&](hid_t type, hsize_t count, const void* bytes) {
    const Handle links(H5Pcreate(H5P_LINK_CREATE), action);
    check(H5Pset_create_intermediate_group(links, 1), action);
    const Handle layout(H5Pcreate(H5P_DATASET_CREATE), action);
    if (count > 0) {
      const hsize_t chunk = std::clamp<hsize_t>(chunkBytes / H5Tget_size(type), 1, count);
      check(H5Pset_chunk(layout, 1, &chunk), action);
      if (H5Tget_class(type) != H5T_STRING)
        check(H5Pset_shuffle(layout), action);
      check(H5Pset_deflate(layout, deflateLevel), action);
      check(H5Pset_fletcher32(layout), action);
    }
    const Handle space(H5Screate_simple(1, &count, nullptr), action);
    const Handle data(H5Dcreate2(file, path.c_str(), type, space, links, layout, H5P_DEFAULT),
                      action);
    if (count > 0)
      check(H5Dwrite(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes), action);
  });
}

void File::writeAttribute(const std::string& path, const std::string& name, const Column& value) {
  const std::string action = "write the attribute " + name;
  withBytes(value, [&](hid_t type, hsize_t, const void* bytes) {
    const Handle space(H5Screate(H5S_SCALAR), action);
    const Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT), action);
    const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT),
                           action);
    check(H5Awrite(attribute, type, bytes), action);
  });
}

bool File::has(const std::string& path) const {
  const htri_t exists = H5Lexists(file, path.c_str(), H5P_DEFAULT);
  check(exists, "look for " + path);
  return exists > 0;
}

void File::readColumn(const std::string& path, Column& column) const {
  const std::string action = "read " + path;
  const Handle data(H5Dopen2(file, path.c_str(), H5P_DEFAULT), action);
  fill(column, Handle(H5Dget_type(data), action), Handle(H5Dget_space(data), action),
       [&](hid_t type, void* bytes) {
         check(H5Dread(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes), action);
       });
}

void File::readAttribute(const std::string& path, const std::string& name, Column& value) const {
  const std::string action = "read the attribute " + name;
  const Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT), action);
  const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT), action);
  fill(value, Handle(H5Aget_type(attribute), action), Handle(H5Aget_space(attribute), action),
       [&](hid_t type, void* bytes) { check(H5Aread(attribute, type, bytes), action); });
}

} // namespace irfarm::store::h5
