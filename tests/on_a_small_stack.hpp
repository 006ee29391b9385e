#pragma once

#include <gtest/gtest.h>
#include <pthread.h>

#include "under_caps.hpp"

namespace anydev {

/// Runs the checks on a thread with 512 KiB of stack, as threads have on macOS and in many pools.
template <class Checks>
void on_a_small_stack(Checks checks) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // A sanitizer's frames are several times larger.
  pthread_attr_setstacksize(&attributes, is_sanitized ? 8 << 20 : 512 << 10);
  const auto run = [](void* argument) -> void* {
    EXPECT_NO_THROW((*static_cast<Checks*>(argument))());
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &checks), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace anydev
