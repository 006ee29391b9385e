#include "classify/safetensors.hpp"

#include "fuzz/target.hpp"

void anydev::fuzz::take(std::string_view input) {
  save(own_folder() / "model.safetensors", input);
  try {
    for (const auto& [name, tensor] : read_safetensors(own_folder())) {
      const std::span file = std::as_bytes(std::span(tensor.file.bytes()));
      require(tensor.bytes.begin() >= file.begin() && tensor.bytes.size() <= file.size() &&
              tensor.bytes.end() <= file.end());
    }
  } catch (const ModelError& error) {
    require(std::string_view(error.what()).starts_with(own_folder().string()));
  }
}
