#pragma once

#include <string>
#include <type_traits>

#include "base/library.hpp"

// A driver's table is one list of X(member, symbol, need, signature), which these expand. Tests expand it too, to hold
// each signature to the vendor's header.
#define ANYDEV_DECLARE_SYMBOL(member, symbol, need, signature) std::add_pointer_t<signature> member = nullptr;
#define ANYDEV_BIND_SYMBOL(member, symbol, need, signature) binder.bind(member, #symbol, Need::need);
// Likewise for a list of X(our name, the header's name, value).
#define ANYDEV_DECLARE_CONSTANT(name, vendor_name, value) inline constexpr int name = value;

namespace anydev::drivers {

enum class Need : bool { optional, required };

/// Loads a library and fills a table from it.
class Binder {
 public:
  /// Throws `driver_error` if it does not load. `remedy` is for that, and for a missing symbol.
  Binder(const std::string& library, std::string remedy);

  /// Throws `driver_too_old` if a required symbol is missing; an optional one is left null.
  template <class Function>
  void bind(Function*& member, const char* symbol, Need need) const {
    member = library_.find<Function>(symbol);
    if (member == nullptr && need == Need::required) refuse(symbol);
  }

  std::string path() const;

 private:
  [[noreturn]] void refuse(const char* symbol) const;

  base::Library library_;
  std::string remedy_;
};

}  // namespace anydev::drivers
