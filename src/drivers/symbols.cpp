#include "drivers/symbols.hpp"

#include <fmt/core.h>

#include <utility>

#include <anydev/error.hpp>

#include "base/text.hpp"

namespace anydev::drivers {

Binder::Binder(const std::string& library, std::string remedy) : library_(library), remedy_(std::move(remedy)) {
  if (library_) return;
  throw Error(Reason::driver_error, base::printable(fmt::format("{} does not load: {}", library, library_.error())),
              remedy_);
}

std::string Binder::path() const { return base::printable(library_.path()); }

void Binder::refuse(const char* symbol) const {
  throw Error(Reason::driver_too_old, fmt::format("{} is too old: it lacks {}", path(), symbol), remedy_);
}

}  // namespace anydev::drivers
