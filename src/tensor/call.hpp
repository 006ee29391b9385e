#pragma once

// Kernels whose operands' dtypes and number are known only at run time. The host adds arguments to a `Call`, and the
// kernel takes them from `Parameters` in the same order. All that it is compiled for is one `Form`, compared by bytes.

#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include <anydev/tensor/map.hpp>

namespace anydev::tensor {

namespace k = lang;
using k::detail::Handle;

inline constexpr std::size_t most_operands = detail::most_map_operands + 1;

/// Kernels count in 32 bits, which is faster, unless one of their counts is this large.
constexpr bool needs_64_bits(std::int64_t count) { return count > INT32_MAX; }
/// Of its count of elements, or of their places.
bool needs_64_bits(const Tensor& tensor);

/// Whether a tensor's elements can be moved `pack` at a time, if its strides are multiples of that.
bool starts_on_a_pack(const Tensor& tensor, std::int64_t pack);

template <class Form>
class FormKernel {
  static_assert(std::has_unique_object_representations_v<Form>);

 public:
  /// By default its indices are unchecked, since they come from layouts that were checked.
  FormKernel(std::string name, void (*body)(const Form&), bool checked = false,
             ir::Location where = ir::Location::here())
      : definition{std::move(name), {.checked = checked}, where, reinterpret_cast<Erased>(body), trace} {}

  const detail::KernelDefinition definition;

 private:
  using Erased = detail::KernelDefinition::Erased;

  static void trace(Erased body, const std::byte* config) {
    std::array<std::byte, sizeof(Form)> bytes{};
    std::memcpy(bytes.data(), config, sizeof(Form));
    reinterpret_cast<void (*)(const Form&)>(body)(std::bit_cast<Form>(bytes));
  }
};

class Call {
 public:
  explicit Call(const Client& client) : client_(client) {}

  /// Each takes 64 bits, of which a narrower parameter reads the low ones.
  void add(std::int64_t number) { numbers_.at(number_count_++) = number; }
  void add(std::initializer_list<std::int64_t> numbers) {
    for (const std::int64_t number : numbers) add(number);
  }
  void add_zeros(std::size_t count) {
    std::fill_n(&numbers_.at(number_count_ + count) - count, count, 0);
    number_count_ += count;
  }
  /// Its memory, as structs of `pack` elements.
  void add(const Tensor& tensor, std::int64_t pack = 1);

  template <class Form>
  void launch(const FormKernel<Form>& kernel, Form form, std::int64_t blocks, std::uint32_t block) {
    client_.launch_packed(kernel.definition, {.blocks = blocks, .block = block},
                          {std::as_writable_bytes(std::span(numbers_).first(number_count_)),
                           std::as_writable_bytes(std::span(&form, 1)), std::span(buffers_).first(buffer_count_)});
    if (!lenders_.empty()) hold_back_lenders();
  }

 private:
  /// So that they cannot overwrite an operand while it is read.
  void hold_back_lenders() const;

  const Client& client_;
  std::array<std::int64_t, ir::most_scalar_bytes / sizeof(std::int64_t)> numbers_;
  std::array<detail::BufferArgument, most_operands> buffers_;
  std::size_t number_count_ = 0;
  std::size_t buffer_count_ = 0;
  /// The other streams that operands are on.
  std::vector<Client> lenders_;
};

/// The bits of a float, for `Call::add`.
inline std::int64_t bits_of(float number) { return std::bit_cast<std::uint32_t>(number); }

/// A buffer argument of structs of `pack` elements, which are converted as they are loaded and stored.
class Elements {
 public:
  Elements(const Handle& array, DType dtype) : array_(array), type_(detail::type_of(dtype)) {}

  k::detail::Place place(const k::Index& index, std::uint32_t field = 0) const;
  Handle load(const k::detail::Place& place, ir::Type as) const;
  void store(const k::detail::Place& place, const Handle& value) const;
  /// Those that are neighbours in a pack become one access.
  void store(std::span<const k::detail::Place> places, std::span<const Handle> values) const;

  template <class T>
  k::Value<T> load(const k::Index& index) const {
    return k::Value<T>(load(place(index), k::detail::type_of<T>()));
  }

 private:
  Handle array_;
  ir::Type type_;
};

class Parameters {
 public:
  /// Passes over `count` numbers, and gives the first one's place for `at`.
  std::uint32_t skip(std::size_t count) {
    return std::exchange(numbers_, numbers_ + static_cast<std::uint32_t>(count));
  }
  static Handle at(std::size_t place, ir::Type type);
  template <class T>
  static k::Value<T> at(std::size_t place) {
    return k::Value<T>(at(place, k::detail::type_of<T>()));
  }

  template <class T>
  k::Value<T> next() {
    return at<T>(skip(1));
  }
  Elements next_buffer(DType dtype, bool written, std::uint32_t pack = 1);

 private:
  std::uint32_t numbers_ = 0;
  std::uint32_t buffers_ = 0;
};

}  // namespace anydev::tensor
