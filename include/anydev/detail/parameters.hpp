#pragma once

// How each kind of kernel parameter is declared to the tracer, and how a launch passes its argument.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include <anydev/buffer.hpp>
#include <anydev/lang/array.hpp>
#include <anydev/lang/config.hpp>

namespace anydev::detail {

/// Walks the parameters in order. Tracing and launching both use it, and so agree on the layout.
struct Cursor {
  std::uint32_t position = 0;
  std::uint32_t scalar_bytes = 0;
  std::uint32_t config_bytes = 0;
  std::uint32_t buffers = 0;

  template <class T>
  static constexpr std::uint32_t take(std::uint32_t& used) {
    const auto offset = static_cast<std::uint32_t>((used + alignof(T) - 1) / alignof(T) * alignof(T));
    used = offset + static_cast<std::uint32_t>(sizeof(T));
    return offset;
  }
};

struct BufferArgument {
  Bytes bytes;
  std::uint64_t count;
};

struct Arguments {
  std::span<std::byte> scalars;
  std::span<std::byte> config;
  std::span<BufferArgument> buffers;
};

[[noreturn]] void throw_argument_out_of_range(std::uint32_t position);

/// An argument as the parameter's type. Integers are checked by value; other lossy conversions do not compile.
template <class T, class From>
T argument_as(const From& from, std::uint32_t position) {
  if constexpr (lang::detail::Integer<T> && lang::detail::Integer<From>) {
    if (!std::in_range<std::conditional_t<std::is_signed_v<T>, std::make_signed_t<T>, std::make_unsigned_t<T>>>(
            +from)) {
      throw_argument_out_of_range(position);
    }
    return static_cast<T>(from);
  } else if constexpr (lang::detail::HalfFloat<T> && lang::detail::LiteralFor<From, T>) {
    return T(static_cast<float>(from));
  } else {
    constexpr bool fits = std::is_same_v<T, From> || lang::detail::LiteralFor<From, T>;
    static_assert(fits, "this argument's type is not the kernel parameter's");
    if constexpr (fits) return static_cast<T>(from);
  }
}

/// Stands in for a parameter that has been refused, so that no more errors follow.
template <class P>
struct RefusedParameter {
  static constexpr std::uint32_t advance(Cursor&) { return 0; }
  static P declare(Cursor&, const std::byte*);
  static void pass(Cursor&, const Arguments&, const auto&) {}
};

template <class P>
struct Parameter : RefusedParameter<P> {
  static_assert(
      lang::detail::never<P>,
      "a kernel's parameters are values (k::F32, k::Value<T>), buffers in place of pointers (k::In, k::Out, k::InOut), "
      "tensors (k::TensorIn, ...) and k::Config");
};

template <class T>
struct Parameter<lang::Value<T>> {
  static constexpr std::uint32_t advance(Cursor& cursor) {
    ++cursor.position;
    return Cursor::take<T>(cursor.scalar_bytes);
  }

  static lang::Value<T> declare(Cursor& cursor, const std::byte*) { return declare_at(advance(cursor)); }

  static lang::Value<T> declare_at(std::uint32_t offset) {
    using namespace lang::detail;
    if constexpr (Scalar<T>) {
      return lang::Value<T>(declare_argument(type_of<T>(), offset));
    } else {
      return lang::Value<T>(make_fields<T, lang::Value>(
          [&](auto i) { return Parameter<lang::Value<FieldType<T, i>>>::declare_at(offset + field_offset<T, i>()); }));
    }
  }

  static void pass(Cursor& cursor, const Arguments& arguments, const auto& argument) {
    const std::uint32_t offset = advance(cursor);
    const T value = argument_as<T>(argument, cursor.position);
    std::memcpy(arguments.scalars.data() + offset, &value, sizeof(T));
  }
};

template <class T>
struct Parameter<lang::Config<T>> {
  static constexpr std::uint32_t advance(Cursor& cursor) {
    ++cursor.position;
    return Cursor::take<T>(cursor.config_bytes);
  }

  static lang::Config<T> declare(Cursor& cursor, const std::byte* config) {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), config + advance(cursor), sizeof(T));
    return lang::Config<T>(std::bit_cast<T>(bytes));
  }

  static void pass(Cursor& cursor, const Arguments& arguments, const auto& argument) {
    const std::uint32_t offset = advance(cursor);
    const T value = argument_as<T>(argument, cursor.position);
    std::memcpy(arguments.config.data() + offset, &value, sizeof(T));
  }
};

/// What can be passed for a buffer of `T`.
template <class Argument, class T>
struct BufferSource {
  static BufferArgument pack(const Argument& buffer, std::uint32_t /*position*/, bool /*writable*/) {
    constexpr bool fits = std::is_same_v<Argument, Buffer<T>>;
    static_assert(
        fits, "this kernel parameter needs an anydev::Buffer of its own element type: client.upload(data) makes one");
    if constexpr (fits) return {buffer.bytes(), buffer.size()};
    return {};
  }
};

template <class T, bool Readable, bool Writable>
struct Parameter<lang::BufferView<T, Readable, Writable>> {
  static constexpr std::uint32_t advance(Cursor& cursor) {
    ++cursor.position;
    return cursor.buffers++;
  }

  static lang::BufferView<T, Readable, Writable> declare(Cursor& cursor, const std::byte*) {
    advance(cursor);
    return lang::BufferView<T, Readable, Writable>(lang::detail::declare_buffer(cursor.position, sizeof(T), Writable));
  }

  template <class Argument>
  static void pass(Cursor& cursor, const Arguments& arguments, const Argument& buffer) {
    const std::uint32_t number = advance(cursor);
    arguments.buffers[number] = BufferSource<Argument, T>::pack(buffer, cursor.position, Writable);
  }
};

/// The arguments of one launch, on the stack.
template <class... P>
class PackedArguments {
 public:
  template <class... Argument>
  explicit PackedArguments(const Argument&... arguments) {
    static_assert(sizeof...(Argument) == sizeof...(P), "the kernel takes another number of arguments");
    if constexpr (sizeof...(Argument) == sizeof...(P)) {
      [[maybe_unused]] Cursor cursor;
      (Parameter<P>::pass(cursor, view(), arguments), ...);
    }
  }

  Arguments view() { return {scalars_, config_, buffers_}; }

 private:
  static constexpr Cursor total = [] {
    Cursor cursor;
    (Parameter<P>::advance(cursor), ...);
    return cursor;
  }();
  static_assert(total.scalar_bytes <= ir::most_scalar_bytes && total.buffers <= ir::most_buffers,
                "a kernel takes at most 64 buffers and 2 KiB of other arguments");
  static_assert(total.config_bytes <= ir::most_config_bytes,
                "a kernel's Configs take at most 16 KiB: put tables in buffers");

  alignas(8) std::array<std::byte, total.scalar_bytes> scalars_{};
  std::array<std::byte, total.config_bytes> config_{};
  std::array<BufferArgument, total.buffers> buffers_{};
};

}  // namespace anydev::detail
