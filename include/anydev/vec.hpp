#pragma once

namespace anydev {

/// A short vector of 2, 3 or 4 scalars, as buffers and arguments hold it. It has no padding and the alignment of `T`,
/// so RGB pixels are a buffer of `Vec<std::uint8_t, 3>`.
template <class T, int N>
struct Vec;

template <class T>
struct Vec<T, 2> {
  T x, y;
  bool operator==(const Vec&) const = default;
};

template <class T>
struct Vec<T, 3> {
  T x, y, z;
  bool operator==(const Vec&) const = default;
};

template <class T>
struct Vec<T, 4> {
  T x, y, z, w;
  bool operator==(const Vec&) const = default;
};

}  // namespace anydev
