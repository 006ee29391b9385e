#include "base/stack.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <cstdint>
#include <exception>
#include <system_error>

#include <anydev/error.hpp>

namespace anydev::base {
namespace {

struct Stack {
  std::uintptr_t lowest = 0;
  std::size_t size = 0;
};

Stack own_stack() {
#ifdef __APPLE__
  const std::size_t size = pthread_get_stacksize_np(pthread_self());
  return {reinterpret_cast<std::uintptr_t>(pthread_get_stackaddr_np(pthread_self())) - size, size};
#else
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(lowest), size};
#endif
}

struct Call {
  const std::function<void()>& work;
  std::exception_ptr thrown = {};
};

void* run(void* argument) {
  Call& call = *static_cast<Call*>(argument);
  try {
    call.work();
  } catch (...) {
    call.thrown = std::current_exception();
  }
  return nullptr;
}

}  // namespace

std::optional<std::size_t> stack_left() {
  thread_local const Stack stack = own_stack();
  const std::size_t left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack.lowest;
  return left < stack.size ? std::optional(left) : std::nullopt;
}

void with_stack(std::size_t bytes, const std::function<void()>& work) {
  if (stack_left() >= bytes) return work();

  constexpr std::size_t largest_page = 64 << 10;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (bytes / largest_page + 1) * largest_page);
  Call call{work};
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, run, &call);
  pthread_attr_destroy(&attributes);
  if (failure != 0) {
    throw Error(Reason::out_of_memory,
                fmt::format("a thread with {} bytes of stack cannot be started: {}", bytes,
                            std::generic_category().message(failure)),
                "lift this process's limits on memory and threads");
  }
  pthread_join(thread, nullptr);
  if (call.thrown) std::rethrow_exception(call.thrown);
}

}  // namespace anydev::base
