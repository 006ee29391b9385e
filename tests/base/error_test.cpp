#include <gtest/gtest.h>

#include <anydev/error.hpp>

namespace anydev {

TEST(Error, WhatIsTheDetailThenTheRemedy) {
  EXPECT_STREQ(Error(Reason::busy, "the card is held", "wait").what(), "the card is held; wait");
  EXPECT_STREQ(Error(Reason::busy, "the card is held").what(), "the card is held");
}

TEST(Error, ReasonsPrintAsTheirNames) {
  EXPECT_EQ(to_string(Reason::invalid_argument), "invalid_argument");
  EXPECT_EQ(to_string(Reason::busy), "busy");
  EXPECT_EQ(to_string(Reason::kernel_fault), "kernel_fault");
}

}  // namespace anydev
