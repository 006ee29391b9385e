#include "base/text.hpp"

#include <gtest/gtest.h>

#include <anydev/dtype.hpp>

#include "base/pci_address.hpp"
#include "errors.hpp"

namespace anydev::base {

TEST(Text, PrintableKeepsLettersAndEscapesWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("Radeon\xE2\x84\xA2 \xC3\xA9"), "Radeon\xE2\x84\xA2 \xC3\xA9");
  EXPECT_EQ(printable("a\x1b[2Jb\n"), "a\\x1b[2Jb\\x0a");
  EXPECT_EQ(quote("cpu\xC2\xA0"), R"("cpu\xc2\xa0")");
  EXPECT_EQ(printable("\xC2\x9B"), "\\xc2\\x9b");
  EXPECT_EQ(printable("\xFF\xE2\x84"), "\\xff\\xe2\\x84");
  EXPECT_EQ(printable("\xED\xA0\x80"), "\\xed\\xa0\\x80");
}

TEST(Text, PrintableEscapesWhatTurnsBreaksOrHidesText) {
  // NOLINTNEXTLINE(misc-misleading-bidirectional): that is the input.
  for (const std::string mark : {"\u202e", "\u2066", "\u200f", "\u061c", "\u2028", "\u200b"}) {
    EXPECT_EQ(printable(mark).size(), 4 * mark.size());
  }
  EXPECT_EQ(printable("\u05d0\u200d\u2026"), "\u05d0\u200d\u2026");
}

TEST(Text, ADriversBufferNeedsNoTerminator) {
  EXPECT_EQ(driver_text(std::array{' ', 'T', '4'}), "T4");
  EXPECT_EQ(driver_text(std::array{'T', '4', '\0', 'x'}), "T4");
}

TEST(PciAddress, EveryToolsSpellingReadsTheSame) {
  for (const char* text : {"0000:3b:00.0", "00000000:3B:00.0", "3b:00.0"}) {
    EXPECT_EQ(canonical_pci_address(text), "0000:3b:00.0");
  }
  for (const char* text : {"", "3b", "0000:3b:00", "0000:3b:00.8", "0000:13b:00.0", "0:0:3b:00.0", "0000:zz:00.0"}) {
    EXPECT_EQ(canonical_pci_address(text), std::nullopt) << text;
  }
}

TEST(DType, ReadsOtherProgramsSpellings) {
  for (const char* text : {"f32", "FP32", "float32", "torch.float32"}) EXPECT_EQ(parse_dtype(text), DType::f32);
  for (const char* text : {"f16", "fp16", " Float16\r\n", "half"}) EXPECT_EQ(parse_dtype(text), DType::f16);
  for (const char* text : {"BF16", "bfloat16"}) EXPECT_EQ(parse_dtype_choice(text), DType::bf16);
  EXPECT_EQ(parse_dtype_choice("Auto"), std::nullopt);
  EXPECT_TRUE(says(error_of([] { parse_dtype("auto"); }), Reason::invalid_argument, "f32, f16 or bf16"));
  EXPECT_TRUE(says(error_of([] { parse_dtype_choice("int8"); }), Reason::invalid_argument, "\"int8\"", "auto"));
}

}  // namespace anydev::base
