#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include <anydev/error.hpp>

namespace anydev {

inline std::ostream& operator<<(std::ostream& stream, Reason reason) { return stream << to_string(reason); }

/// The `Error` that the call throws. If it throws none, the test fails.
template <class Call>
Error error_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("the call threw no anydev::Error");
}

/// Whether the error has that reason, and says all those words.
template <class... Words>
::testing::AssertionResult says(const Error& error, Reason reason, const Words&... words) {
  const std::string text = error.what();
  if (error.reason() == reason && ((text.contains(words)) && ...)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << error.reason() << ": " << text;
}

}  // namespace anydev
