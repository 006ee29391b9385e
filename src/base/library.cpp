#include "base/library.hpp"

#include <dlfcn.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

#include "base/text.hpp"

namespace anydev::base {
namespace {

std::filesystem::path locate_private_directory() {
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(&locate_private_directory), &info) == 0) return {};
  std::error_code ignored;
  return std::filesystem::canonical(info.dli_fname, ignored).parent_path() / "anydev";
}

#ifdef __APPLE__

std::string path_of(void* handle) {
  for (std::uint32_t image = 0; handle != nullptr && image < _dyld_image_count(); ++image) {
    const char* path = _dyld_get_image_name(image);
    if (path != nullptr && dlopen(path, RTLD_LAZY | RTLD_NOLOAD) == handle) return path;
  }
  return {};
}

// The system's libraries are in a cache, and have no files.
bool was_found(const std::string& name) { return dlopen_preflight(name.c_str()); }

#else

std::string path_of(void* handle) {
  const link_map* map = nullptr;
  return handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

// The loader searches even when told not to load, and complains only if it finds no file, or a bad one.
bool was_found(const std::string& /*name*/) {
  const char* complaint = dlerror();
  return complaint == nullptr || !std::string_view(complaint).contains(std::generic_category().message(ENOENT));
}

#endif

// Worked out at load: the loader's path may be relative, and the program may change directory later.
const std::filesystem::path directory_at_load = locate_private_directory();

}  // namespace

Library::Library(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) error_ = dlerror();
}

void* Library::address_of(const char* symbol) const { return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr; }

std::string Library::path() const { return path_of(handle_); }

std::optional<std::string> find_library(const std::vector<std::string>& names) {
  std::optional<std::string> first;
  for (const std::string& name : names) {
    if (void* loaded = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return path_of(loaded);
    if (was_found(name) && !first) first = name;
  }
  return first;
}

bool is_loaded(const std::string& name) { return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr; }

std::filesystem::path private_directory() { return directory_at_load; }

}  // namespace anydev::base
