#include "base/fork.hpp"

#include <pthread.h>

namespace anydev::base {
namespace {

std::uint32_t generation = 0;
[[maybe_unused]] const int watching = pthread_atfork(nullptr, nullptr, [] { ++generation; });

}  // namespace

std::uint32_t fork_generation() { return generation; }

}  // namespace anydev::base
