#pragma once

// Branches and loops that are decided when the kernel runs. Each is the range of a `for` statement, whose body is
// traced once. A native `break` or `return` out of one is an error; a native `continue` ends the innermost such
// body, be it a branch's or a loop's, as it does in C++.

#include <anydev/lang/arithmetic.hpp>

namespace anydev::lang {
namespace detail {

/// What a branch or an endless loop gives its `for` variable.
struct [[maybe_unused]] Nothing {};

template <class Item>
class [[nodiscard("write for (auto _ : k::when(condition)) { ... }")]] Region {
 public:
  struct End {};

  class Iterator {
   public:
    explicit Iterator(Region* region) : region_(region) {}
    bool operator!=(End) const { return region_->open_; }
    void operator++() {
      region_->open_ = false;
      close_region();
    }
    Item operator*() const {
      if constexpr (Traced<Item>) {
        return Item(region_->handle_);
      } else {
        return {};
      }
    }

   private:
    Region* region_;
  };

  Region(Op op, std::initializer_list<Handle> operands, Location where)
      : handle_(open_region(op, operands, where)), where_(where) {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (open_) abandon_region(where_);
  }

  Iterator begin() { return Iterator(this); }
  End end() { return {}; }

  explicit operator bool() const {
    static_assert(never<Item>, "a traced branch is a for statement: write for (auto _ : k::when(condition))");
    return false;
  }

 private:
  Handle handle_;
  Location where_;
  bool open_ = true;
};

}  // namespace detail

/// `for (auto _ : k::when(condition)) { ... }` runs the body in the threads where the condition holds.
inline detail::Region<detail::Nothing> when(const Bool& condition, ir::Location where = ir::Location::here()) {
  return {ir::Op::if_, {condition.handle()}, where};
}

/// `for (auto _ : k::otherwise()) { ... }`, straight after a `when`, runs the body in the other threads.
inline detail::Region<detail::Nothing> otherwise(ir::Location where = ir::Location::here()) {
  return {ir::Op::else_, {}, where};
}

/// `for (auto _ : k::loop()) { ... }` repeats until `break_if` or `exit_if` ends it.
inline detail::Region<detail::Nothing> loop(ir::Location where = ir::Location::here()) {
  return {ir::Op::loop, {}, where};
}

/// `for (auto i : k::range(first, end, step)) { ... }` counts from `first` towards `end`, which it leaves out; down, if
/// the counter is signed and the step negative. The three are read once. A step of zero makes no turn. The counter has
/// the type of the traced bounds; with only host bounds, their common C++ type.
template <class First, class End, class Step = int>
  requires detail::Integer<detail::HostType<First>> && detail::Integer<detail::HostType<End>> &&
           detail::Integer<detail::HostType<Step>>
auto range(const First& first, const End& end, const Step& step = 1, ir::Location where = ir::Location::here()) {
  using Bounds = detail::Common<First, End>;
  using Joined = std::conditional_t<detail::Traced<First> || detail::Traced<End>, Value<Bounds>, Bounds>;
  using T = detail::Promoted<detail::Common<Joined, Step>>;
  return detail::Region<Value<T>>(
      ir::Op::for_range, {detail::operand<T>(first), detail::operand<T>(end), detail::operand<T>(step)}, where);
}

/// Counts from 0 to `end - 1`, in the type of `end`.
template <class End>
  requires detail::Integer<detail::HostType<End>>
auto range(const End& end, ir::Location where = ir::Location::here()) {
  return range(detail::HostType<End>{0}, end, detail::HostType<End>{1}, where);
}

/// Leaves the innermost traced loop, in the threads where the condition holds.
inline void break_if(const Bool& condition, ir::Location where = ir::Location::here()) {
  detail::jump(ir::Op::break_if, condition.handle(), where);
}

/// Goes to the next turn of the innermost traced loop.
inline void continue_if(const Bool& condition, ir::Location where = ir::Location::here()) {
  detail::jump(ir::Op::continue_if, condition.handle(), where);
}

/// Ends the thread. It then counts as having arrived at every barrier and warp operation.
inline void exit_if(const Bool& condition, ir::Location where = ir::Location::here()) {
  detail::jump(ir::Op::exit_if, condition.handle(), where);
}

}  // namespace anydev::lang
