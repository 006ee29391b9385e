#include "base/library.hpp"

#include <dlfcn.h>

namespace anydev::base {
namespace {

std::filesystem::path locate_private_directory() {
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(&locate_private_directory), &info) == 0) return {};
  std::error_code ignored;
  return std::filesystem::absolute(info.dli_fname, ignored).parent_path() / "anydev";
}

// Worked out at load: the loader's path may be relative, and the program may change directory later.
const std::filesystem::path directory_at_load = locate_private_directory();

}  // namespace

Library::Library(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) error_ = dlerror();
}

void* Library::address_of(const char* symbol) const { return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr; }

std::filesystem::path private_directory() { return directory_at_load; }

}  // namespace anydev::base
