// A block makes one piece of the result, and each of its warps a `k::WarpMatrix` of that. Slabs of `a` and `b` go
// through shared tiles that have room for several, so that later ones are on their way while one is multiplied.

#include <anydev/tensor/argument.hpp>

#include "tensor/matmul/product.hpp"
#include "tensor/shape.hpp"

namespace anydev::tensor {
namespace {

struct Tiling {
  std::uint16_t rows;
  std::uint16_t columns;
  std::uint16_t depth;
  std::uint16_t warp_rows;
  std::uint16_t warp_columns;
  /// The slabs that a tile holds.
  std::uint16_t stages;

  std::uint32_t threads() const { return rows / warp_rows * (columns / warp_columns) * k::warp_size; }
  /// Each warp has a strip of the whole width.
  bool in_strips() const { return warp_columns == columns; }
  /// At most, with the tiles' padding.
  std::size_t shared_bytes(DType dtype) const {
    return std::size_t{stages} * (rows + columns) * (depth * size_of(dtype) + 16);
  }
};

// From the largest. Slabs that go through registers gain nothing from more than two stages.
constexpr auto halves_in_background = std::to_array<Tiling>(
    {{256, 128, 64, 64, 64, 3}, {128, 128, 32, 64, 32, 4}, {64, 64, 64, 32, 32, 4}, {32, 64, 64, 16, 32, 4}});
constexpr auto halves_in_groups = std::to_array<Tiling>(
    {{128, 256, 64, 16, 256, 4}, {128, 128, 64, 16, 128, 3}, {64, 64, 64, 16, 64, 4}, {32, 64, 64, 16, 32, 4}});
constexpr auto halves_in_registers =
    std::to_array<Tiling>({{128, 128, 32, 64, 32, 2}, {64, 64, 32, 32, 32, 2}, {32, 32, 32, 16, 16, 2}});
constexpr auto floats_in_background =
    std::to_array<Tiling>({{128, 128, 16, 64, 32, 3}, {64, 64, 32, 32, 32, 3}, {32, 32, 64, 16, 16, 3}});
constexpr auto floats_in_registers =
    std::to_array<Tiling>({{128, 128, 16, 64, 32, 2}, {64, 64, 16, 32, 32, 2}, {32, 32, 16, 16, 16, 2}});

/// Blocks go through the result in bands this many pieces high, so that those which run together share more slabs.
constexpr std::int64_t band_pieces = 16;

struct TilesForm {
  Tiling tiling;
  ProductForm product;
  bool wide;
  /// Of the tiles: the operands' own on matrix units, and otherwise f32.
  DType staged;
  /// Of `a` and `b`, as they lie in memory.
  std::array<k::Order, 2> orders;
  Packs packs;
  /// For each of the two, whether its packs are copied with `start_copy`. If not, it goes through registers.
  std::array<bool, 2> in_background;
};

/// One operand's way from its buffer to its tile, in which slabs lie side by side along the outer axis: the rows of
/// `a`, or the columns of `b`. Neighbouring threads take neighbouring packs.
template <class T, class I>
class Slabs {
 public:
  using Number = k::Value<I>;

  /// The block's share starts at `first` on the outer axis.
  Slabs(const TilesForm& form, const TracedProduct<I>& product, bool is_left, const Number& first)
      : tile(is_left ? form.tiling.rows * form.tiling.stages : form.tiling.depth,
             is_left ? form.tiling.depth : form.tiling.columns * form.tiling.stages, form.orders.at(is_left ? 0 : 1)),
        product_(product),
        is_left_(is_left),
        in_background_(form.in_background.at(is_left ? 0 : 1)),
        pack_(form.packs.at(is_left ? 1 : 2)),
        width_(is_left ? form.tiling.rows : form.tiling.columns),
        depth_(form.tiling.depth),
        first_(first),
        held_(in_background_ ? 0 : width_ * depth_ / k::block_size()) {}

  /// Starts the slab at depth `front` on its way to a stage. What lies outside the matrix is zero.
  void start(const Number& front, const k::U32& stage) {
    const auto& matrix = is_left_ ? product_.a() : product_.b();
    for_each_pack([&](std::uint32_t held, const k::U32& outer, const k::U32& deep) {
      const auto [row, column] = as_row_and_column(first_ + outer, front + deep);
      const k::Bool inside =
          (first_ + outer < (is_left_ ? product_.rows : product_.columns)) & (front + deep < product_.depth);
      const Number place = by_rows() ? matrix.start + row * matrix.row_stride + column / pack_ * matrix.column_stride
                                     : matrix.start + column * matrix.column_stride + row / pack_ * matrix.row_stride;
      if (in_background_) {
        const auto [down, across] = as_row_and_column(stage * width_ + outer, deep);
        return tile.AnyTile::start_copy(down, across, matrix.elements.place(place), inside);
      }
      for (std::uint32_t n = 0; n < pack_; ++n) held_[held + n] = k::Value<T>(0);
      for (auto _ : k::when(inside)) {
        for (std::uint32_t n = 0; n < pack_; ++n)
          held_[held + n] = k::Value<T>(matrix.elements.load(matrix.elements.place(place, n), k::detail::type_of<T>()));
      }
    });
  }

  /// Stores what `start` loaded into registers.
  void finish(const k::U32& stage) const {
    if (in_background_) return;
    for_each_pack([&](std::uint32_t held, const k::U32& outer, const k::U32& deep) {
      const auto [down, across] = as_row_and_column(stage * width_ + outer, deep);
      for (std::uint32_t n = 0; n < pack_; ++n)
        tile[down + (by_rows() ? 0 : n), across + (by_rows() ? n : 0)] = held_[held + n];
    });
  }

  k::Tile<T> tile;

 private:
  bool by_rows() const { return tile.order == k::Order::row_major; }

  template <class Place>
  std::pair<Place, Place> as_row_and_column(const Place& outer, const Place& deep) const {
    return {is_left_ ? outer : deep, is_left_ ? deep : outer};
  }

  /// Calls `visit` with the number of a pack's first element among the thread's, and its place in the slab.
  void for_each_pack(const auto& visit) const {
    const bool runs_deep = by_rows() == is_left_;
    const std::uint32_t packs_in_a_run = (runs_deep ? depth_ : width_) / pack_;
    const k::U32 along = k::thread_rank() % packs_in_a_run * pack_;
    for (std::uint32_t turn = 0; turn < width_ * depth_ / pack_ / k::block_size(); ++turn) {
      const k::U32 run = k::thread_rank() / packs_in_a_run + turn * (k::block_size() / packs_in_a_run);
      runs_deep ? visit(turn * pack_, run, along) : visit(turn * pack_, along, run);
    }
  }

  const TracedProduct<I>& product_;
  bool is_left_;
  bool in_background_;
  std::uint32_t pack_;
  std::uint32_t width_;
  std::uint32_t depth_;
  Number first_;
  std::vector<k::Var<T>> held_;
};

/// A thread's sums come in pairs of neighbours, which a `pack` of two stores as one.
template <class I>
void store_sums(const k::WarpMatrix& sums, const TracedProduct<I>& product, const k::Value<I>& top,
                const k::Value<I>& left, std::size_t pack) {
  struct Place {
    k::Value<I> row;
    k::Value<I> column;
    k::Bool inside;
  };
  std::vector<Place> places;
  std::vector<k::F32> elements;
  // With no store between them, the loads of the bias and the residual all start at once.
  sums.for_each([&](const k::U32& own_row, const k::U32& own_column, const k::F32& sum) {
    const k::Value<I> row = top + own_row;
    const k::Value<I> column = left + own_column;
    places.push_back(
        {row, column,
         places.size() % pack != 0 ? places.back().inside : (row < product.rows) & (column < product.columns)});
    elements.push_back(product.finish(row, column, sum, places.back().inside));
  });
  const auto store = [&](bool at_an_edge) {
    for (std::size_t first = 0; first < elements.size(); first += pack) {
      const auto& [row, column, inside] = places[first];
      for (auto _ : k::when(at_an_edge ? inside : k::Bool(true)))
        product.store(row, column, std::span(elements).subspan(first, pack));
    }
  };
  for (auto _ : k::when(places.back().inside)) store(false);
  for (auto _ : k::otherwise()) store(true);
}

template <class T, class I>
void trace_tiles_of(const TilesForm& form) {
  using Number = k::Value<I>;
  const Tiling tiling = form.tiling;
  Parameters parameters;
  const Number pieces_down = parameters.next<I>();
  const Number pieces_across = parameters.next<I>();
  const Number band = parameters.next<I>();
  const Number block = parameters.next<I>() + k::block_id().x;
  const TracedProduct<I> product(parameters, form.product, block / pieces_down / pieces_across, form.packs);
  const Number piece = block % (pieces_down * pieces_across);
  const Number band_top = piece / (band * pieces_across) * band;
  const Number band_height = k::min(band, pieces_down - band_top);
  const Number in_band = piece - band_top * pieces_across;
  const Number top = (band_top + in_band % band_height) * tiling.rows;
  const Number left = in_band / band_height * tiling.columns;

  Slabs<T, I> a(form, product, true, top);
  Slabs<T, I> b(form, product, false, left);
  const auto fetch_during = [&](const Number& front, const k::U32& stage, const auto& work) {
    a.start(front, stage);
    b.start(front, stage);
    k::end_batch();
    work();
    a.finish(stage);
    b.finish(stage);
  };
  const int ahead = tiling.stages - 1;
  for (const k::U32& stage : k::range(static_cast<std::uint32_t>(ahead)))
    fetch_during(stage * tiling.depth, stage, [] {});

  const int warps_down = tiling.rows / tiling.warp_rows;
  const int warps_across = tiling.columns / tiling.warp_columns;
  const k::U32 down = k::warp_id() / warps_across;
  const k::U32 across = k::warp_id() % warps_across;
  k::WarpMatrix sums(tiling.warp_rows, tiling.warp_columns);
  k::Var<std::uint32_t> stage = 0;
  k::Var<std::uint32_t> spare = ahead;
  for (const Number& front : k::range(Number(0), product.depth, tiling.depth)) {
    k::await_copies(ahead - 1);
    // It shows this stage to all, and frees the one that the last turn read.
    k::barrier();
    // Copies that directly follow a block's product are started while it runs.
    if (tiling.in_strips()) sums.add_block_product(a.tile, b.tile, stage, stage);
    fetch_during(front + ahead * tiling.depth, spare, [&] {
      if (!tiling.in_strips())
        sums.add_product(a.tile, b.tile, stage * warps_down + down, stage * warps_across + across);
    });
    spare = stage;
    stage = k::select(stage == ahead, 0, stage + 1);
  }
  k::await_copies();

  store_sums(sums, product, top + down * tiling.warp_rows, left + across * tiling.warp_columns, form.packs[0]);
}

void trace_tiles(const TilesForm& form) {
  with_element_type(form.staged, [&]<class T>(T) {
    form.wide ? trace_tiles_of<T, std::uint64_t>(form) : trace_tiles_of<T, std::uint32_t>(form);
  });
}

const FormKernel tiles_kernel("matmul", trace_tiles);

k::Order order_of(const Tensor& matrix) {
  const std::int64_t down = std::abs(matrix.strides()[matrix.rank() - 2]);
  const std::int64_t across = std::abs(matrix.strides()[matrix.rank() - 1]);
  return down != 0 && down < across ? k::Order::column_major : k::Order::row_major;
}

/// That many elements along the axis of this order if the matrix's layout allows it, and otherwise one.
std::uint8_t pack_of(const Tensor& matrix, k::Order order, std::size_t elements) {
  const auto pack = static_cast<std::int64_t>(elements);
  const std::size_t along = matrix.rank() - (order == k::Order::row_major ? 1 : 2);
  bool fits =
      pack > 1 && matrix.strides()[along] == 1 && matrix.shape()[along] % pack == 0 && starts_on_a_pack(matrix, pack);
  for (std::size_t axis = 0; fits && axis < matrix.rank(); ++axis)
    fits = axis == along || matrix.shape()[axis] == 1 || matrix.strides()[axis] % pack == 0;
  return static_cast<std::uint8_t>(fits ? pack : 1);
}

std::int64_t count_pieces(const Product& product, const Tiling& tiling) {
  return product.batches() * ceil_div(product.rows(), tiling.rows) * ceil_div(product.columns(), tiling.columns);
}

/// The largest that fits in shared memory and still gives every processor work.
Tiling choose_tiling(const Product& product, const TilesForm& form, const Properties& device) {
  const bool in_background = form.in_background[0] && form.in_background[1];
  using Tilings = std::span<const Tiling>;
  const Tilings tilings = form.staged == DType::f32
                              ? Tilings(in_background ? floats_in_background : floats_in_registers)
                          : in_background ? Tilings(device.matrix_groups ? halves_in_groups : halves_in_background)
                                          : Tilings(halves_in_registers);
  for (const Tiling& tiling : tilings) {
    const bool half_used = 2 * product.rows() > tiling.rows && 2 * product.columns() > tiling.columns;
    // Of a device that is not known, the middle size is the safest guess.
    const bool fills =
        device.processors == 0 ? tiling.rows <= 64 : half_used && count_pieces(product, tiling) >= device.processors;
    if (fills && tiling.shared_bytes(form.staged) <= device.max_shared_bytes &&
        tiling.threads() <= device.max_block_size)
      return tiling;
  }
  return tilings.back();
}

}  // namespace

void multiply_by_tiles(const Product& product) {
  const Client& client = product.result.client();
  const Properties& device = client.properties();
  const DType dtype = product.a.dtype();
  const bool on_units = dtype == DType::f16 ? device.matrix_f16 : dtype == DType::bf16 && device.matrix_bf16;
  TilesForm form{};
  form.staged = on_units ? dtype : DType::f32;
  form.orders = {order_of(product.a), order_of(product.b)};
  // By the size of the tiles' elements, for which each tiling gives every thread a whole pack.
  const std::size_t pack = device.wide_access_bytes / size_of(form.staged);
  form.packs = {pack_of(product.result, k::Order::row_major, std::min<std::size_t>(pack, 2)),
                pack_of(product.a, form.orders[0], pack), pack_of(product.b, form.orders[1], pack)};
  const bool copies = device.background_copies && form.staged == dtype;
  form.in_background = {copies && form.packs[1] > 1, copies && form.packs[2] > 1};
  for (const Tensor* matrix : product.matrices()) form.wide |= matrix != nullptr && needs_64_bits(*matrix);
  const Tiling tiling = form.tiling = choose_tiling(product, form, device);
  const std::int64_t blocks = count_pieces(product, tiling);
  const std::int64_t pieces_down = ceil_div(product.rows(), tiling.rows);
  for (std::int64_t first = 0; first < blocks; first += device.max_blocks[0]) {
    Call call(client);
    call.add({pieces_down, ceil_div(product.columns(), tiling.columns), std::min(band_pieces, pieces_down), first});
    form.product = pass(call, product, form.packs);
    call.launch(tiles_kernel, form, std::min<std::int64_t>(blocks - first, device.max_blocks[0]), tiling.threads());
  }
}

}  // namespace anydev::tensor
