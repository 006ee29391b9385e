#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

/// Ends a test that lacks a vendor's file: a skip, or a failure where `ANYDEV_REQUIRE_VENDOR_FILES` is set.
#define SKIP_FOR_LACK_OF(what)                                                                    \
  do {                                                                                            \
    if (std::getenv("ANYDEV_REQUIRE_VENDOR_FILES") != nullptr) FAIL() << "this needs " << (what); \
    GTEST_SKIP() << "this needs " << (what);                                                      \
  } while (false)
