#include "image.hpp"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <utility>

namespace {

constexpr int channels = 4;

[[noreturn]] void fail(const std::string& action, const std::string& path, const std::string& why) {
  throw std::runtime_error("cannot " + action + " \"" + path + "\": " + why);
}

/// From 1 to 8, as EXIF numbers them. 1 is upright.
int orientation_of(const std::string& path) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_file(path.c_str()), exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

Image upright(const Pixel* stored, int width, int height, int orientation) {
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image image{transposed ? height : width, transposed ? width : height, {}};
  image.pixels.reserve(static_cast<std::size_t>(width) * height);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const auto [column, row] = transposed ? std::pair(y, x) : std::pair(x, y);
      image.pixels.push_back(
          stored[(from_bottom ? height - 1 - row : row) * width + (from_right ? width - 1 - column : column)]);
    }
  }
  return image;
}

}  // namespace

Image read_image(const std::string& path) {
  if (!std::ifstream(path)) fail("read", path, std::strerror(errno));
  if (std::filesystem::is_directory(path)) fail("read", path, "it is a folder");
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> stored(stbi_load(path.c_str(), &width, &height, nullptr, channels),
                                                         stbi_image_free);
  if (!stored) fail("read", path, "it is damaged, too large, or neither a PNG nor a JPEG");
  return upright(reinterpret_cast<const Pixel*>(stored.get()), width, height, orientation_of(path));
}

void write_png(const Image& image, const std::string& path) {
  // Through a stream, since stb does not notice a full disk.
  std::ofstream file(path, std::ios::binary);
  const auto append = [](void* stream, void* bytes, int count) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), count);
  };
  const bool encoded =
      file && stbi_write_png_to_func(append, &file, image.width, image.height, channels, image.pixels.data(), 0) != 0;
  if (!encoded || !file.flush()) fail("write", path, std::strerror(errno));
}
