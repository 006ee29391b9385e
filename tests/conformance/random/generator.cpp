#include "conformance/random/generator.hpp"

#include <utility>

#include "conformance/random/arrays.hpp"

namespace anydev::testing::random {
namespace {

using enum Agreement;

constexpr int deepest_nesting = 4;
/// The most times that one statement runs in a thread, to keep the interpreter quick.
constexpr int most_turns = 100;

class Generator {
 public:
  Generator(Plan& plan, std::vector<Term> arguments, const lang::Out<std::uint32_t>& checksums)
      : plan_(plan),
        dice_(plan.dice),
        values_(plan, std::move(arguments)),
        accesses_(plan, values_),
        checksums_(checksums) {}

  void run(std::span<const trace::Handle> buffers) {
    for (std::size_t i = 0; i < buffers.size(); ++i)
      buffers_.push_back({plan_.buffers[i], buffers[i], ir::Space::buffer});
    choose_statements();
    for (int count = uses_barriers_ ? dice_.one_of({0, 1, 1, 2}) : 0; count > 0; --count)
      shared_.push_back({accesses_.declare_shared(), Ownership(dice_, plan_.block_size())});
    if (!shared_.empty()) barrier();
    in_scope([&] {
      for (int count = dice_.between(1, 3); count > 0; --count) declare_variable();
      if (uses_locals_) use_local();
      while (budget_ > 0) statement();
      if (dice_.percent(30)) part_for_good();
    });
    store_checksum();
  }

 private:
  /// Writes nothing, and gives false, if it may not stand here.
  using Statement = bool (Generator::*)();
  /// A bit for each use of each shared array, set if it may have been made since the last barrier.
  using Pending = std::uint32_t;

  struct SharedArray {
    Array array;
    Ownership second_ownership;
  };
  struct Loop {
    /// Threads that make the same turns.
    Agreement agreement;
    Pending at_start;
    Pending at_end;
    bool any_thread_may_break;
  };

  /// Each kernel has only some kinds of statement: a kind that is everywhere hides the code for its absence.
  void choose_statements() {
    const auto offer = [&](Statement statement, int weight, std::uint32_t chance) {
      const bool taken = dice_.percent(chance);
      if (taken) statements_.insert(statements_.end(), weight, statement);
      return taken;
    };
    offer(&Generator::write_patterns, 3, 100);
    offer(&Generator::write_arithmetic, 3, 60);
    offer(&Generator::declare_variable, 1, 80);
    offer(&Generator::assign, 6, 90);
    offer(&Generator::use_buffer, 4, 85);
    offer(&Generator::branch, 3, 80);
    offer(&Generator::loop, 3, 70);
    offer(&Generator::jump, 5, 70);
    offer(&Generator::exit, 1, 45);
    uses_locals_ = offer(&Generator::use_local, 4, 30);
    offer(&Generator::across_warp, 3, 25);
    uses_barriers_ = offer(&Generator::barrier, 3, 50);
    if (!uses_barriers_) return;
    offer(&Generator::use_shared, 6, 100);
    offer(&Generator::rounds, 2, 60);
  }

  void statement() {
    --budget_;
    while (!(this->*dice_.one_of(statements_))()) {
    }
  }

  /// What the body makes goes into the checksum, so that it is neither dead nor right by chance.
  void in_scope(const std::function<void()>& body) {
    const Values::Mark mark = values_.mark();
    const std::size_t locals = locals_.size();
    body();
    for (std::size_t i = locals; i < locals_.size(); ++i) accesses_.read_all(locals_[i]);
    for (const Term& value : values_.forget_since(mark)) {
      if (dice_.percent(attention_)) observe(value);
    }
    locals_.erase(locals_.begin() + static_cast<std::ptrdiff_t>(locals), locals_.end());
  }

  void observe(const Term& value) {
    Term bits = bits_of(value);
    if (ir::bit_width(bits.type) == 64) bits = bits + binary(Op::shr, bits, 32) * 5;
    checksum_ = checksum_ * 3 + lang::U32(cast(bits, Type::u32).handle);
  }

  void store_checksum() { checksums_[lang::U32(Accesses::thread_number(false).handle)] = checksum_; }

  void nested_body(Agreement path) {
    const Agreement outer = std::exchange(path_, std::min(path_, path));
    ++depth_;
    in_scope([&] {
      statement();
      for (int more = dice_.between(0, 4); more > 0 && budget_ > 0; --more) statement();
      if (dice_.percent(attention_ / 2)) checksum_ += dice_.below(1000);
    });
    --depth_;
    path_ = outer;
  }

  /// Barriers and warp operations need threads that agree, so kernels with barriers keep them together more often.
  Agreement some_agreement() {
    return uses_barriers_ && dice_.percent(40) ? block : dice_.one_of({none, none, none, warp, block});
  }

  // ---- Values and memory.

  bool write_patterns() {
    values_.pattern(dice_.percent(80) ? none : some_agreement());
    values_.pattern();
    values_.remember(values_.condition());
    return true;
  }

  bool write_arithmetic() {
    values_.arithmetic(some_agreement());
    values_.arithmetic();
    return true;
  }

  bool declare_variable() {
    const Agreement least = some_agreement();
    const Term initial = dice_.percent(60) ? values_.pattern(least) : values_.arithmetic(least);
    values_.declare_variable(initial, dice_.percent(50) ? none : least);
    return true;
  }

  bool assign() { return values_.assign(path_); }

  bool across_warp() {
    if (path_ >= warp) values_.across_warp();
    return path_ >= warp;
  }

  bool use_buffer() {
    const std::size_t which = dice_.below(buffers_.size());
    accesses_.use(buffers_[which], plan_.buffers[which].use, buffers_[which].plan.ownership);
    return true;
  }

  bool use_local() {
    if (locals_.empty() || dice_.percent(10)) locals_.push_back(accesses_.declare_local());
    accesses_.use_local(dice_.one_of(locals_));
    return true;
  }

  bool use_shared() {
    if (shared_.empty()) return false;
    constexpr std::array uses{Use::read, Use::own, Use::own, Use::tally};
    const std::uint32_t which = dice_.below(shared_.size());
    const std::uint32_t use = dice_.one_of({0, 0, 0, 1, 1, 2, 3});
    const auto& [array, second_ownership] = shared_[which];
    if (uses.at(use) == Use::tally && (!array.plan.has_atomics || ir::is_float(array.plan.fields[0].type)))
      return false;

    const Pending all_uses = 0xFU << (which * uses.size());
    const Pending this_use = 1U << (which * uses.size() + use);
    if ((pending_ & all_uses & ~this_use) != 0 && !barrier()) return false;
    pending_ |= this_use;
    accesses_.use(array, uses.at(use), use == 2 ? second_ownership : array.plan.ownership);
    return true;
  }

  bool barrier() {
    if (path_ != block) return false;
    lang::barrier();
    pending_ = 0;
    ++barriers_;
    return true;
  }

  // ---- Control flow.

  bool branch() {
    if (depth_ >= deepest_nesting) return false;
    const Term condition = values_.condition(some_agreement());
    Pending either = pending_;
    for (auto _ : lang::when(as_bool(condition))) nested_body(condition.agreement);
    either = pending_ |= either;
    if (dice_.percent(45)) {
      for (auto _ : lang::otherwise()) nested_body(condition.agreement);
    }
    pending_ |= either;
    return true;
  }

  /// The first value, the end and the step of a range that makes at most about eight turns.
  std::array<Term, 3> choose_range(Agreement least) {
    const Type type = dice_.index_type();
    const auto number = [&](std::uint64_t bits) { return constant(type, bits); };
    const auto any = [&] { return cast(values_.pattern(least), type); };
    const auto few = [&] { return dice_.percent(30) ? number(dice_.below(8)) : any() & 7; };
    const bool down = ir::is_signed(type) && dice_.percent(40);
    const auto signed_step = [&](const Term& size) { return down ? number(0) - size : size; };
    const Term step = signed_step(dice_.percent(75) ? number(dice_.one_of({1, 1, 1, 2, 3})) : any() & 3);
    switch (dice_.below(7)) {
      case 0: {
        const Term first = number(dice_.number(type));
        return {first, first + signed_step(number(dice_.below(5))), step};
      }
      case 1: {
        const Term limit = number(down ? ir::smallest(type) : ir::largest(type));
        return {limit - signed_step(few()), limit, step};
      }
      case 2: return {any(), number(dice_.number(type)), signed_step(number(ir::largest(type) / 3))};
      case 3: return {few() - 3, few() - 3, ir::is_signed(type) ? few() - 3 : number(ir::largest(type) / 5)};
      case 4: {
        const Term first = any();
        return {first, first + signed_step(few()), step};
      }
      case 5: {
        const std::uint32_t stride = dice_.one_of({plan_.block_size(), 16U, 64U});
        return {binary(Op::min, binary(Op::max, any(), 0), 1000), few() * stride + dice_.below(9), number(stride)};
      }
      default: return down ? std::array{few(), number(-1), step} : std::array{number(0), few(), step};
    }
  }

  enum class LoopKind {
    any,
    /// The whole block changes a variable in each turn, and then meets.
    rounds,
    /// Threads that leave it meet no one again, so the others may go on meeting inside it.
    last,
  };

  bool loop() { return write_loop(LoopKind::any); }
  bool rounds() { return path_ == block && write_loop(LoopKind::rounds); }

  void change_and_meet() {
    assign();
    if (!use_shared()) use_buffer();
    barrier();
    if (!use_shared()) use_buffer();
  }

  bool write_loop(LoopKind kind) {
    const bool is_last = kind == LoopKind::last;
    constexpr int turns = 4;
    if (depth_ >= deepest_nesting || turns_ * turns > most_turns) return false;
    const Agreement least = is_last ? none : kind == LoopKind::rounds ? block : some_agreement();
    // Bounds that agree more than the loop needs leave it to a break or a continue to part the threads.
    const Agreement of_bounds = dice_.percent(40) ? block : least;
    Loop loop{is_last ? block : std::min(least, path_), pending_, pending_, is_last};
    Loop* outer = std::exchange(loop_, &loop);
    turns_ *= turns;
    const auto write_turn = [&](const Term& counter) {
      const int barriers_before = barriers_;
      in_scope([&] {
        values_.remember(counter);
        if (kind == LoopKind::rounds) change_and_meet();
        nested_body(loop.agreement);
      });
      if (barriers_ != barriers_before && (pending_ & ~loop.at_start) != 0) barrier();
    };
    if (dice_.percent(25)) {
      lang::Var<std::uint32_t> turn;
      for (auto _ : lang::loop()) {
        ++turn;
        in_scope([&] { lang::break_if(as_bool((values_.pattern(of_bounds) & 7) < term(lang::U32(turn), block))); });
        write_turn(term(lang::U32(turn), loop.agreement));
      }
    } else {
      const auto [first, end, step] = choose_range(of_bounds);
      const trace::Handle counter =
          trace::open_region(Op::for_range, {first.handle, end.handle, step.handle}, ir::Location::here());
      write_turn({counter, first.type, of_bounds});
      trace::close_region();
    }
    turns_ /= turns;
    pending_ |= loop.at_end;
    loop_ = outer;
    return true;
  }

  /// A condition that seldom holds everywhere, so that the code after a jump still runs.
  lang::Bool seldom(Agreement least) {
    const Term first = values_.condition(least);
    return as_bool(dice_.percent(50) ? first : first & values_.condition(least));
  }

  lang::Bool jump_condition(Agreement least) {
    return depth_ > 1 && dice_.percent(20) ? lang::Bool(true) : seldom(std::max(least, some_agreement()));
  }

  bool jump() {
    if (loop_ == nullptr) return false;
    const bool breaks = dice_.percent(55);
    const Agreement least = breaks && loop_->any_thread_may_break ? none : loop_->agreement;
    if (path_ < least || (!breaks && least == block && (pending_ & ~loop_->at_start) != 0)) return false;
    loop_->at_end |= pending_;
    breaks ? lang::break_if(jump_condition(least)) : lang::continue_if(jump_condition(least));
    return true;
  }

  bool exit() {
    store_checksum();
    const std::uint32_t rank = dice_.below(plan_.block_size());
    lang::exit_if(dice_.percent(70)   ? jump_condition(none)
                  : dice_.percent(50) ? lang::thread_rank() > rank
                                      : lang::thread_rank() < rank);
    return true;
  }

  /// Threads that skip the kernel's last branch or loop are about to exit, so it may hold barriers and warp operations
  /// though its threads disagree.
  void part_for_good() {
    budget_ = 6;
    if (dice_.percent(50)) {
      write_loop(LoopKind::last);
    } else {
      for (auto _ : lang::when(as_bool(values_.condition()))) nested_body(block);
    }
  }

  Plan& plan_;
  Dice& dice_;
  Values values_;
  Accesses accesses_;
  lang::Out<std::uint32_t> checksums_;
  lang::Var<std::uint32_t> checksum_;
  std::vector<Array> buffers_;
  std::vector<SharedArray> shared_;
  std::vector<Array> locals_;
  std::vector<Statement> statements_;
  bool uses_barriers_ = false;
  bool uses_locals_ = false;
  /// The chance in a hundred that a value goes into the checksum.
  std::uint32_t attention_ = dice_.one_of({20, 90, 100, 100});
  int budget_ = dice_.between(6, 24);

  /// The threads that reach this point together.
  Agreement path_ = block;
  Loop* loop_ = nullptr;
  int depth_ = 0;
  int turns_ = 1;
  Pending pending_ = 0;
  int barriers_ = 0;
};

}  // namespace

void write_kernel(Plan& plan, std::vector<Term> arguments, std::span<const trace::Handle> buffers,
                  const lang::Out<std::uint32_t>& checksums) {
  Generator(plan, std::move(arguments), checksums).run(buffers);
}

}  // namespace anydev::testing::random
