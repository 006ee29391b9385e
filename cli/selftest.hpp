#pragma once

namespace anydev::cli {

// The exit statuses of anydev-selftest, which says more in one line on standard output.
inline constexpr int self_test_passed = 0;
inline constexpr int self_test_failed = 1;
inline constexpr int self_test_unsupported = 3;

}  // namespace anydev::cli
