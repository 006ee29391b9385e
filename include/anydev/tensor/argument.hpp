#pragma once

// A tensor as a kernel's argument. A contiguous one can also be passed for a `k::In`, `k::Out` or `k::InOut`.

#include <array>
#include <cstdint>
#include <cstring>

#include <anydev/detail/parameters.hpp>
#include <anydev/tensor/value.hpp>

namespace anydev {
namespace detail {

/// What a kernel is compiled for, so that the usual tensor costs no more than a buffer.
struct TensorForm {
  /// Its places need 64 bits.
  bool wide;
  /// So does one of its sizes.
  bool long_axis;
  /// Its last stride is 1.
  bool dense_rows;
};

/// A tensor parameter while its kernel is traced. Its scalars are the offset, the sizes and the strides, 64 bits each.
class TracedTensor {
 public:
  TracedTensor(std::uint32_t position, DType dtype, bool writable, std::size_t rank, std::uint32_t scalars,
               TensorForm form);

  lang::U32 size(std::size_t axis) const;
  lang::U64 size64(std::size_t axis) const;
  lang::detail::Place place(std::span<const lang::Index> indices) const;

 private:
  lang::detail::Handle array_;
  std::size_t rank_;
  std::uint32_t scalars_;
  TensorForm form_;
};

/// Checks a tensor against its parameter, and writes those scalars.
TensorForm pack_tensor(const Tensor& tensor, std::uint32_t position, DType dtype, bool writable,
                       std::span<std::int64_t> scalars, BufferArgument& buffer);
BufferArgument pack_dense_tensor(const Tensor& tensor, std::uint32_t position, DType dtype, bool writable);

template <class T>
struct BufferSource<Tensor, T> {
  static BufferArgument pack(const Tensor& tensor, std::uint32_t position, bool writable) {
    return pack_dense_tensor(tensor, position, anydev::dtype_of<T>, writable);
  }
};

}  // namespace detail

namespace lang {

/// A tensor argument with any strides; kernels name it as `TensorIn`, `TensorOut` or `TensorInOut`. A launch checks its
/// dtype and rank, and an access is checked against each axis.
template <detail::Scalar T, std::size_t Rank, bool Readable, bool Writable>
class TensorView {
 public:
  explicit TensorView(const anydev::detail::TracedTensor& tensor) : tensor_(tensor) {}

  /// `x[row, column]` is an element, as a buffer's `x[i]` is.
  auto operator[](const Index& first, const auto&... rest) const {
    static_assert(sizeof...(rest) + 1 == Rank, "a tensor takes one index for each axis");
    return detail::element_at<T, Readable, Writable>(tensor_.place(std::array{first, Index(rest)...}));
  }

  /// Using this where the size does not fit is an error that points to `size64`.
  U32 size(std::size_t axis) const { return tensor_.size(axis); }
  U64 size64(std::size_t axis) const { return tensor_.size64(axis); }

 private:
  anydev::detail::TracedTensor tensor_;
};

template <class T, std::size_t Rank>
using TensorIn = TensorView<T, Rank, true, false>;
template <class T, std::size_t Rank>
using TensorOut = TensorView<T, Rank, false, true>;
template <class T, std::size_t Rank>
using TensorInOut = TensorView<T, Rank, true, true>;

}  // namespace lang

/// Gives `visit(T())` for the type of a model's dtype, which is how a kernel template is chosen for a tensor:
/// `with_element_type(x.dtype(), [&]<class T>(T) { client.launch(Kernel("f", f<T>), ...); })`.
decltype(auto) with_element_type(DType dtype, auto visit) {
  if (dtype == DType::f16) return visit(Half());
  if (dtype == DType::bf16) return visit(BFloat16());
  if (dtype == DType::f32) return visit(float());
  throw Error(Reason::invalid_argument, "a tensor of " + std::string(to_string(dtype)) + " is not of f32, f16 or bf16");
}

template <class T, std::size_t Rank, bool Readable, bool Writable>
struct detail::Parameter<lang::TensorView<T, Rank, Readable, Writable>> {
  static_assert(Rank >= 1 && Rank <= most_tensor_axes, "a tensor parameter has from 1 to 8 axes; for 0, use k::In");
  using View = lang::TensorView<T, Rank, Readable, Writable>;
  using Scalars = std::array<std::int64_t, 1 + 2 * Rank>;

  /// Gives the places of its buffer, scalars and form.
  static constexpr std::array<std::uint32_t, 3> advance(Cursor& cursor) {
    ++cursor.position;
    return {cursor.buffers++, Cursor::take<Scalars>(cursor.scalar_bytes),
            Cursor::take<TensorForm>(cursor.config_bytes)};
  }

  static View declare(Cursor& cursor, const std::byte* config) {
    const auto [buffer, scalars, form_at] = advance(cursor);
    TensorForm form{};
    std::memcpy(&form, config + form_at, sizeof(form));
    return View(TracedTensor(cursor.position, anydev::dtype_of<T>, Writable, Rank, scalars, form));
  }

  static void pass(Cursor& cursor, const Arguments& arguments, const Tensor& tensor) {
    const auto [buffer, scalars_at, form_at] = advance(cursor);
    Scalars scalars{};
    const TensorForm form =
        pack_tensor(tensor, cursor.position, anydev::dtype_of<T>, Writable, scalars, arguments.buffers[buffer]);
    std::memcpy(arguments.scalars.data() + scalars_at, &scalars, sizeof(scalars));
    std::memcpy(arguments.config.data() + form_at, &form, sizeof(form));
  }
};

}  // namespace anydev
