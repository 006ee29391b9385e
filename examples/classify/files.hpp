#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

/// What is wrong with one of a model's files. It may quote the file, so print it through `printable`.
struct ModelError : std::runtime_error {
  ModelError(const std::filesystem::path& file, const std::string& what)
      : std::runtime_error(file.string() + ": " + what) {}
};

/// A model's file, mapped into memory.
class MappedFile {
 public:
  explicit MappedFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  std::string_view bytes() const { return {start_.get(), size_}; }

 private:
  std::filesystem::path path_;
  std::shared_ptr<char> start_;
  std::size_t size_ = 0;
};

/// JSON from that file, of at most 16 MiB and 64 levels. Other faults in it are nlohmann's exceptions.
nlohmann::json parse_json(const MappedFile& file, std::string_view text);
