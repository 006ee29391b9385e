// Runs examples/filter as a user would, on files made here.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <sys/wait.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <anydev/device.hpp>

namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;

struct Bitmap {
  int width;
  int height;
  int channels;
  std::vector<unsigned char> bytes;

  int at(int x, int y, int channel) const {
    return bytes[(std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)) * channels + channel];
  }
};

Bitmap paint(int width, int height, int channels, auto value) {
  Bitmap bitmap{width, height, channels, {}};
  for (int i = 0; i < width * height * channels; ++i)
    bitmap.bytes.push_back(std::lround(value(i / channels % width, i / channels / width, i % channels)));
  return bitmap;
}

/// Slopes, cliffs and empty patches, with no symmetry.
Bitmap scene(int width, int height, int channels) {
  return paint(width, height, channels, [](int x, int y, int channel) {
    return (x / 9 + y / 11) % 4 == 3 ? 0 : (90 + x * (3 + channel) + y * (7 - 2 * channel)) % 256;
  });
}

Bitmap decode(const std::string& file) {
  Bitmap bitmap{0, 0, 4, {}};
  stbi_uc* bytes = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), static_cast<int>(file.size()),
                                         &bitmap.width, &bitmap.height, nullptr, 4);
  bitmap.bytes.assign(bytes, bytes + std::size_t{4} * bitmap.width * bitmap.height);
  stbi_image_free(bytes);
  return bitmap;
}

void append(void* file, void* bytes, int count) {
  static_cast<std::string*>(file)->append(static_cast<const char*>(bytes), count);
}

std::string png(const Bitmap& bitmap) {
  std::string file;
  stbi_write_png_to_func(append, &file, bitmap.width, bitmap.height, bitmap.channels, bitmap.bytes.data(), 0);
  return file;
}

std::string jpeg(const Bitmap& bitmap) {
  std::string file;
  stbi_write_jpg_to_func(append, &file, bitmap.width, bitmap.height, bitmap.channels, bitmap.bytes.data(), 95);
  return file;
}

/// The filter in plain C++, with the blur in one pass.
Bitmap reference(const Bitmap& rgba) {
  const Bitmap blurred = paint(rgba.width, rgba.height, 4, [&](int x, int y, int channel) {
    constexpr std::array binomial{1, 6, 15, 20, 15, 6, 1};
    double sum = 0;
    double cover = 0;
    for (int tap = 0; tap < 49; ++tap) {
      const int u = x + tap % 7 - 3;
      const int v = y + tap / 7 - 3;
      const double weight = binomial[tap % 7] * binomial[tap / 7] * rgba.at(u, v, 3) / 4096.0;
      cover += weight;
      sum += weight * rgba.at(u, v, channel);
    }
    return channel == 3 || cover == 0 ? cover : sum / cover;
  });
  return paint(rgba.width, rgba.height, 4, [&](int x, int y, int channel) {
    double across = 0;
    double down = 0;
    for (const int u : {-1, 0, 1}) {
      for (const int v : {-1, 0, 1}) {
        const double light = 0.299 * blurred.at(x + u, y + v, 0) + 0.587 * blurred.at(x + u, y + v, 1) +
                             0.114 * blurred.at(x + u, y + v, 2);
        across += light * u * (2 - std::abs(v));
        down += light * v * (2 - std::abs(u));
      }
    }
    return blurred.at(x, y, channel) * (channel == 3 ? 1 : std::max(1 - std::hypot(across, down) / 128, 0.0));
  });
}

class Filter : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  void write(const std::string& name, const std::string& bytes) { std::ofstream(folder_ + "/" + name) << bytes; }
  std::string read(const std::string& name) {
    return (std::ostringstream() << std::ifstream(folder_ + "/" + name).rdbuf()).str();
  }

  int run(const std::string& arguments) {
    const std::string command =
        fmt::format("cd '{}' && ANYDEV_CACHE_DIR=\"$PWD\" '{}' --device cpu {} >out 2>err", folder_, FILTER, arguments);
    const int status = std::system(command.c_str());
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  void expect_filtered_as(const std::string& file, const Bitmap& rgba, const std::string& device = "cpu") {
    write("my photo", file);
    ASSERT_EQ(run("'my photo' --output 'the result.png' --device " + device), 0) << read("err");
    const Bitmap got = decode(read("the result.png"));
    const Bitmap expected = reference(rgba);
    ASSERT_EQ(std::pair(got.width, got.height), std::pair(expected.width, expected.height));
    // A blurred value near a tie may round the other way, and the edge filter magnifies that.
    std::size_t unequal = 0;
    for (std::size_t i = 0; i < got.bytes.size(); ++i) {
      ASSERT_NEAR(got.bytes[i], expected.bytes[i], 6) << "byte " << i;
      unequal += got.bytes[i] != expected.bytes[i] ? 1 : 0;
    }
    EXPECT_LE(unequal, got.bytes.size() / 50);
  }

  void expect_refused(const std::string& arguments, int status, const std::string& message) {
    write("filtered.png", "an earlier result");
    EXPECT_EQ(run(arguments), status) << arguments;
    EXPECT_THAT(read("err"), HasSubstr(message));
    EXPECT_EQ(read("filtered.png"), "an earlier result");
  }

 private:
  std::string folder_ = ::testing::TempDir() + "filter-XXXXXX";
};

TEST_F(Filter, MatchesPlainCppAtOddSizes) {
  for (const auto& [width, height] : {std::pair(1, 1), {2, 41}, {32, 8}, {97, 53}}) {
    const Bitmap rgba = scene(width, height, 4);
    expect_filtered_as(png(rgba), rgba);
  }
}

TEST_F(Filter, GivesTheSamePictureOnEachSoftwareAdapterAndKeepsItsDriverQuiet) {
  const Bitmap rgba = scene(97, 53, 4);
  std::vector<anydev::Device> adapters = anydev::Device::enumerate_all();
  std::erase_if(adapters, [](anydev::Device device) { return !device.is_wgpu() || describe(device).is_gpu(); });
  if (adapters.empty()) GTEST_SKIP() << "this machine has no software adapter";
  for (const anydev::Device adapter : adapters) {
    SCOPED_TRACE(adapter.to_string());
    expect_filtered_as(png(rgba), rgba, adapter.to_string());
    EXPECT_THAT(read("err"), ::testing::Not(HasSubstr("XDG_RUNTIME_DIR")));
  }
}

TEST_F(Filter, ReadsGreyGreyWithAlphaAndRgb) {
  for (const int channels : {1, 2, 3}) {
    const Bitmap stored = scene(35, 19, channels);
    expect_filtered_as(png(stored), paint(35, 19, 4, [&](int x, int y, int channel) {
                         if (channel == 3) return channels == 2 ? stored.at(x, y, 1) : 255;
                         return stored.at(x, y, channels == 3 ? channel : 0);
                       }));
  }
}

TEST_F(Filter, ReadsSixteenBits) {
  // 8-bit grey with alpha has the layout of 16-bit grey, so only the header and its checksum change.
  const Bitmap stored = scene(35, 19, 2);
  std::string file = png(stored).replace(24, 2, "\x10\0"s);
  const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(&file[12]), 17);
  for (int i = 0; i < 4; ++i) file[29 + i] = static_cast<char>(checksum >> (24 - 8 * i));
  expect_filtered_as(
      file, paint(35, 19, 4, [&](int x, int y, int channel) { return channel == 3 ? 255 : stored.at(x, y, 0); }));
}

TEST_F(Filter, TurnsAPhotoAsItsCameraNoted) {
  const auto mirrored = [](const Bitmap& b) {
    return paint(b.width, b.height, 4, [&](int x, int y, int channel) { return b.at(b.width - 1 - x, y, channel); });
  };
  const auto clockwise = [](const Bitmap& b) {
    return paint(b.height, b.width, 4, [&](int x, int y, int channel) { return b.at(y, b.height - 1 - x, channel); });
  };
  const std::string file = jpeg(scene(40, 23, 3));
  Bitmap upright = decode(file);
  // EXIF's orientations, plain and mirrored, for each further quarter turn.
  for (const auto& [plain, mirror] : {std::pair('\1', '\2'), {'\6', '\5'}, {'\3', '\4'}, {'\10', '\7'}}) {
    for (const char orientation : {plain, mirror}) {
      SCOPED_TRACE(int{orientation});
      const std::string exif =
          "\xFF\xE1\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0"s + orientation + "\0\0\0\0\0\0"s;
      expect_filtered_as(std::string(file).insert(2, exif), orientation == plain ? upright : mirrored(upright));
    }
    upright = clockwise(upright);
  }
}

TEST_F(Filter, DrawsTheMandelbrotSetWhenGivenNoImage) {
  ASSERT_EQ(run(""), 0) << read("err");
  EXPECT_THAT(read("out"), ::testing::ContainsRegex("on cpu.*first run: [0-9.]+ ms.*steady: +[0-9.]+ ms"));
  const Bitmap got = decode(read("filtered.png"));
  ASSERT_EQ(got.width, 1600);
  int inside = 0;
  for (int i = 0; i < got.width * got.height; ++i) {
    const auto channel = [&](int which) { return got.at(i % got.width, i / got.width, which); };
    inside += channel(0) == 24 && channel(1) == 20 && channel(2) == 48 ? 1 : 0;
  }
  // The set's area is 1.507. The blur wears its rim away.
  EXPECT_NEAR(inside * std::pow(3.4 / got.width, 2), 1.45, 0.06);
}

TEST_F(Filter, SaysWhyAnImageCannotBeRead) {
  expect_refused("absent.png", 1, "cannot read \"absent.png\": No such file");
  expect_refused(".", 1, "it is a folder");
  const Bitmap whole = scene(97, 53, 3);
  const auto half = [](const std::string& file) { return file.substr(0, file.size() / 2); };
  for (const std::string& file : {""s, "some text\n"s, half(png(whole)), half(jpeg(whole))}) {
    write("broken", file);
    expect_refused("broken", 1, "cannot read \"broken\": it is damaged");
  }
}

TEST_F(Filter, SaysWhyTheResultCannotBeWritten) {
  write("small.png", png(scene(5, 5, 3)));
  expect_refused("small.png --output absent/out.png", 1, "cannot write \"absent/out.png\": No such file");
  expect_refused("small.png --output /dev/full", 1, "No space left");
}

TEST_F(Filter, RefusesBadArguments) {
  for (const char* arguments : {"--radius 3", "--output", "one.png two.png"}) expect_refused(arguments, 2, "usage");
  expect_refused("--device abacus", 1, "abacus");
}

}  // namespace
