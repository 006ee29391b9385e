// A safetensors file is the length of a JSON header as 8 little-endian bytes, that header, and the tensors' bytes.

#include "safetensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "settings.hpp"

namespace {

using nlohmann::json;
using Tensors = std::map<std::string, StoredTensor>;
using Range = std::pair<std::uint64_t, std::uint64_t>;

[[noreturn]] void cut_short(const MappedFile& file, std::uint64_t missing) {
  throw ModelError(file.path(),
                   fmt::format("it is cut short: it has {} bytes, and lacks at least {} more; download it again",
                               file.bytes().size(), missing));
}

std::string_view header_of(const MappedFile& file) {
  const std::string_view bytes = file.bytes();
  std::uint64_t length = 0;
  if (bytes.size() <= sizeof(length) || bytes[sizeof(length)] != '{') {
    throw ModelError(file.path(), bytes.starts_with("PK") ? "it is a PyTorch or zip archive, not a safetensors file"
                                                          : "it is not a safetensors file");
  }
  std::memcpy(&length, bytes.data(), sizeof(length));
  const std::string_view header = bytes.substr(sizeof(length), length);
  if (header.size() < length) cut_short(file, length - header.size());
  return header;
}

void add_tensors(const MappedFile& file, Tensors& tensors) try {
  const std::string_view header = header_of(file);
  const std::span data = std::as_bytes(std::span(header.end(), file.bytes().end()));
  const json entries = parse_json(file, header);
  std::vector<Range> ranges;
  for (const auto& [name, entry] : entries.items()) {
    if (name == "__metadata__") continue;
    const auto [first, end] = ranges.emplace_back(entry.at("data_offsets").get<Range>());
    const auto shape = entry.at("shape").get<std::vector<std::int64_t>>();
    if (end > data.size()) cut_short(file, end - data.size());
    if (first > end || shape.size() > anydev::most_tensor_axes) {
      throw ModelError(file.path(), fmt::format("its header is damaged at \"{}\"", name));
    }
    const StoredTensor tensor{file, entry.at("dtype").get<std::string>(), shape, data.subspan(first, end - first)};
    if (!tensors.emplace(name, tensor).second) {
      throw ModelError(file.path(), fmt::format("another shard has \"{}\" too", name));
    }
  }

  // The format has no checksum, but its tensors fill the data exactly, which shows most damage.
  std::ranges::sort(ranges);
  ranges.emplace_back(data.size(), data.size());
  std::uint64_t filled = 0;
  for (const auto& [first, end] : ranges) {
    if (std::exchange(filled, end) != first) {
      throw ModelError(file.path(), "it is damaged: its tensors overlap, or leave bytes over; download it again");
    }
  }
} catch (const json::exception& error) {
  throw ModelError(file.path(), fmt::format("its header is damaged: {:.300}", error.what()));
}

std::set<std::filesystem::path> list_files(const std::filesystem::path& folder) {
  const std::filesystem::path whole = folder / "model.safetensors";
  const std::filesystem::path index = folder / "model.safetensors.index.json";
  if (exists(whole)) return {whole};
  if (!exists(index)) {
    if (!exists(folder / "pytorch_model.bin")) return {whole};
    throw ModelError(whole,
                     "it is missing, and pytorch_model.bin cannot be read here; load the model in transformers, "
                     "and save it again with save_pretrained");
  }
  const Settings shards = Settings::read(index).object("weight_map");
  std::set<std::filesystem::path> files;
  for (const std::string& name : shards.keys()) {
    const std::filesystem::path shard = shards.text(name);
    if (shard != shard.filename()) shards.refuse(name, "should name a file in the same folder");
    files.insert(folder / shard);
  }
  return files;
}

}  // namespace

Tensors read_safetensors(const std::filesystem::path& folder) {
  Tensors tensors;
  for (const std::filesystem::path& path : list_files(folder)) add_tensors(MappedFile(path), tensors);
  return tensors;
}
