#include "tensor/line.hpp"

#include "ir/evaluate.hpp"
#include "tensor/loops.hpp"

namespace anydev::tensor {

template <class I>
void Line<I>::walk(const std::function<void(const Places&)>& turn) const {
  if (form.one_turn) {
    for (std::size_t slot = 0; slot < form.unroll; ++slot) {
      for (auto _ : k::when(place_in_slot(slot) < end)) turn({{place_in_slot(slot)}, slot});
    }
    return;
  }
  const I team = form.across ? 1 : k::block_size();
  const Number rank = form.across ? Number(0) : Number(k::thread_rank());
  // Whole turns need no mask, and their loads can all start before the first is used.
  const Number rest = end - (end - first) % (team * form.unroll);
  for (const Number& base : k::range(first, rest, team * form.unroll)) {
    Places places;
    for (I n = 0; n < form.unroll; ++n) places.numbers.push_back(base + rank + n * team);
    turn(places);
  }
  if (form.unroll == 1) {
    for (auto _ : k::when(rest + rank < end)) turn({{rest + rank}});
  } else {
    for (const Number& place : k::range(rest + rank, end, team)) turn({{place}});
  }
}

template <class I>
auto Line<I>::from_registers(const std::shared_ptr<std::vector<k::Var<float>>>& held) const -> Values {
  return [held, pack = form.pack](const Places& places) {
    const std::span own = std::span(*held).subspan(places.slot * pack, pack);
    return std::vector<k::F32>(own.begin(), own.end());
  };
}

template <class I>
auto Line<I>::hold(std::size_t operand) const -> Values {
  if (!form.one_turn) return [this, operand](const Places& places) { return load<float>(operand, places); };
  // With no branch between them, the loads all start at once. One past the end repeats the last, and is not used.
  Places all;
  for (std::size_t slot = 0; slot < form.unroll; ++slot) all.numbers.push_back(k::min(place_in_slot(slot), end - 1));
  const std::vector<k::F32> values = load<float>(operand, all);
  return from_registers(std::make_shared<std::vector<k::Var<float>>>(values.begin(), values.end()));
}

template <class I>
auto Line<I>::walk_and_keep(const Values& make, const std::function<void(const std::vector<k::F32>&)>& turn) const
    -> Values {
  const auto walk_storing = [&](const auto& put) {
    walk([&](const Places& places) {
      const std::vector<k::F32> values = make(places);
      for (std::size_t n = 0; n < values.size(); ++n) put(places, n, values[n]);
      turn(values);
    });
  };
  if (form.one_turn) {
    const auto held = std::make_shared<std::vector<k::Var<float>>>(form.unroll * form.pack);
    walk_storing([&](const Places& places, std::size_t n, const k::F32& value) {
      (*held)[places.slot * form.pack + n] = value;
    });
    return from_registers(held);
  }
  if (form.on_cpu && !form.across) {
    const auto kept = std::make_shared<k::Shared<float>>(longest_kept_line);
    walk_storing([&](const Places& places, std::size_t n, const k::F32& value) { (*kept)[places.numbers[n]] = value; });
    return [kept](const Places& places) {
      std::vector<k::F32> values;
      values.reserve(places.size());
      for (const Number& place : places.numbers) values.emplace_back((*kept)[place]);
      return values;
    };
  }
  walk([&](const Places& places) { turn(make(places)); });
  return make;
}

template <class I>
auto Line<I>::indices(const Places& places) const -> std::vector<Number> {
  std::vector<Number> all;
  for (const Number& place : places.numbers) {
    for (I n = 0; n < form.pack; ++n) all.push_back(place * I{form.pack} + n);
  }
  return all;
}

template <class I>
std::vector<k::detail::Place> Line<I>::locate(std::size_t number, const Places& places) const {
  const Operand& operand = operands[number];
  const Step step = form.across ? Step::any : operand.form.step;
  std::vector<k::detail::Place> all;
  for (const Number& place : places.numbers) {
    for (std::uint32_t n = 0; n < form.pack; ++n) {
      all.push_back(step == Step::unit ? operand.elements.place(operand.start + place, n)
                    : step == Step::none
                        ? operand.elements.place(operand.start)
                        : operand.elements.place(operand.start + (place * I{form.pack} + n) * operand.stride));
    }
  }
  return all;
}

template <class I>
std::vector<Handle> Line<I>::load(std::size_t operand, const Places& places, ir::Type as) const {
  if (const std::optional<Handle>& constant = operands[operand].constant)
    return std::vector(places.size() * form.pack, k::detail::emit(ir::Op::cast, as, {*constant}));
  std::vector<Handle> values;
  for (const k::detail::Place& place : locate(operand, places))
    values.push_back(operands[operand].elements.load(place, as));
  return values;
}

template <class I>
void Line<I>::store(std::size_t operand, const Places& places, const std::vector<Handle>& values) const {
  operands[operand].elements.store(locate(operand, places), values);
}

template <class I>
void Line<I>::store_total(std::size_t number, const Handle& value) const {
  const Operand& operand = operands[number];
  for (auto _ : k::when(form.across ? k::Bool(true) : k::thread_rank() == 0))
    operand.elements.store(operand.elements.place(operand.start + piece * operand.stride), value);
}

template <class I>
Handle Line<I>::join(ir::Op op, const Handle& value) const {
  if (form.across) return value;
  const Handle of_warp = k::detail::emit_warp(ir::Op::warp_reduce, op, value);
  const std::uint32_t warps = k::block_size() / k::warp_size;
  if (warps == 1) return of_warp;

  const ir::Type type = k::detail::type_of(value);
  const Handle totals = k::detail::declare_array(ir::Space::shared, type, warps, ir::Location::here());
  for (auto _ : k::when(k::lane_id() == 0)) k::detail::store(k::Index(k::warp_id()).in(totals), of_warp);
  k::barrier();
  const Handle own = k::detail::emit(
      ir::Op::select, type,
      {(k::lane_id() < warps).handle(), k::detail::load(k::Index(k::lane_id() % warps).in(totals), type),
       k::detail::emit(ir::Op::constant, type, {}, ir::identity_of(op, type))});
  // For the block's next piece.
  k::barrier();
  return k::detail::emit_warp(ir::Op::warp_reduce, op, own);
}

template <class I>
void trace_lines(const SweepForm& form, const std::function<void(const Line<I>&, Parameters&)>& body) {
  using Number = k::Value<I>;
  Parameters parameters;
  const Number items = parameters.next<I>();
  const Number items_per_block = parameters.next<I>();
  const Number lines = parameters.next<I>();
  const Number strips = parameters.next<I>();
  const Number lanes = parameters.next<I>();
  const Number length = parameters.next<I>();
  const Number piece_length = parameters.next<I>();
  const std::span operands = std::span(form.operands).first(form.operand_count);
  std::vector<Elements> buffers;
  for (const OperandForm& operand : operands) {
    buffers.push_back(parameters.next_buffer(operand.dtype,
                                             operand.use == Use::write || operand.use == Use::write_total,
                                             operand.step == Step::unit ? form.pack : 1));
  }
  // For each operand: its offset, its stride along a line, and its stride across.
  const std::size_t layouts = parameters.skip(3 * operands.size());
  const TracedLoops outer(parameters, operands.size());

  const Number first_item = Number(k::block_id().x) * items_per_block;
  for (const Number& item : k::range(first_item, k::min(first_item + items_per_block, items))) {
    const Number piece = item / lines;
    const Number line = item - piece * lines;
    const Number lane = form.across ? line % strips * I{k::block_size()} + Number(k::thread_rank()) : Number(0);
    std::vector<k::Var<I>> starts;
    starts.reserve(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) starts.emplace_back(Parameters::at<I>(layouts + 3 * i));
    outer.advance<I>(starts, form.across ? line / strips : line);

    const Number first = piece * piece_length;
    Line<I> own{form, {}, piece, first, k::min(first + piece_length, length)};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Step step = operands[i].step;
      const Number aside = step == Step::any    ? lane * Parameters::at<I>(layouts + 3 * i + 2)
                           : step == Step::unit ? lane
                                                : Number(0);
      // The compiler cannot take this load out of a loop that stores.
      const bool constant = step == Step::none && !form.across && operands[i].use == Use::read;
      own.operands.push_back(
          {operands[i], buffers[i], starts[i] + aside, Parameters::at<I>(layouts + 3 * i + 1),
           constant ? std::optional(buffers[i].load(buffers[i].place(starts[i]), detail::type_of(operands[i].dtype)))
                    : std::nullopt});
    }
    for (auto _ : k::when(form.across ? lane < lanes : k::Bool(true))) body(own, parameters);
  }
}

template class Line<std::uint32_t>;
template class Line<std::uint64_t>;
template void trace_lines(const SweepForm&, const std::function<void(const Line<std::uint32_t>&, Parameters&)>&);
template void trace_lines(const SweepForm&, const std::function<void(const Line<std::uint64_t>&, Parameters&)>&);

}  // namespace anydev::tensor
