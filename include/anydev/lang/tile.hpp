#pragma once

#include <cstdint>

#include <anydev/lang/array.hpp>

namespace anydev::lang {

/// Which of a tile's elements are neighbours in memory. Fill a tile along them.
enum class Order : std::uint8_t { row_major, column_major };

namespace detail {

/// A `Tile` without its element type.
class AnyTile {
 public:
  AnyTile(Type element, std::uint32_t rows, std::uint32_t columns, Order order, Location where);
  AnyTile(const AnyTile&) = delete;
  AnyTile& operator=(const AnyTile&) = delete;

  Place place(const Index& row, const Index& column) const;
  /// Into `array`, unchecked. A line is a row or a column, whichever has the neighbours.
  U32 index(const U32& line, const U32& along) const;
  std::uint32_t lines() const { return order == Order::row_major ? rows : columns; }
  std::uint32_t line_length() const { return order == Order::row_major ? columns : rows; }
  /// `source` is an element of a buffer.
  void start_copy(const Index& row, const Index& column, const Place& source, const Bool& wanted) const;

  const Type type;
  const std::uint32_t rows;
  const std::uint32_t columns;
  const Order order;
  /// Laid out as the device's matrix units read it by themselves, in place of padding.
  const bool swizzled;
  /// The elements that a line takes.
  const std::uint32_t pitch;
  const Handle array;
};

}  // namespace detail

/// A two-dimensional `Shared` array, laid out against bank conflicts. Its sizes are host values.
template <detail::Scalar T>
class Tile : public detail::AnyTile {
 public:
  Tile(std::uint32_t rows, std::uint32_t columns, Order order = Order::row_major,
       ir::Location where = ir::Location::here())
      : AnyTile(detail::type_of<T>(), rows, columns, order, where) {}

  Element<T> operator[](const Index& row, const Index& column) const { return Element<T>(place(row, column)); }

  /// Starts to copy the 16 bytes of `from[index]`, or zeros unless they are `wanted`, to the tile's elements from this
  /// one on, in its `Order`. Those may not be touched until the copy has been awaited. It is fast if they start on a
  /// multiple of 16 bytes along their row or column; in a kernel without checks, they must.
  template <class Pack, bool Writable>
  void start_copy(const Index& row, const Index& column, const BufferView<Pack, true, Writable>& from,
                  const Index& index, const Bool& wanted = true) const {
    static_assert(sizeof(Pack) == ir::copy_bytes, "a copy moves 16 bytes: view the buffer as<Vec<std::uint32_t, 4>>()");
    AnyTile::start_copy(row, column, index.in(from.handle()), wanted);
  }
};

/// Makes one batch of the copies that this thread has started since the last one.
void end_batch();
/// Waits until no more than its latest `going_on` batches are under way. A barrier then shows them to other threads.
void await_copies(std::uint32_t going_on = 0);

}  // namespace anydev::lang
