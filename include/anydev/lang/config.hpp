#pragma once

#include <type_traits>

namespace anydev::lang {

/// A kernel parameter that is known while the kernel is traced, so that host `if`, `for` and array sizes can use it.
/// It is passed at launch like any other; each distinct value is compiled once. `T` is compared by its bytes: a
/// number, an enum, or a struct of integers and enums without padding.
template <class T>
class Config {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                    (std::has_unique_object_representations_v<T> || std::is_same_v<T, float> ||
                     std::is_same_v<T, double>),
                "a Config is a number, an enum, or a struct of integers and enums without padding");

 public:
  explicit Config(const T& value) : value_(value) {}

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 private:
  T value_;
};

}  // namespace anydev::lang
