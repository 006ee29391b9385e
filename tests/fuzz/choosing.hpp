#pragma once

#include <anydev/device.hpp>

#include "base/text.hpp"
#include "fuzz/target.hpp"

namespace anydev::fuzz {

/// Stricter than `is_plain`: it is UTF-8 too, with no mark that turns or hides text.
inline bool is_printable(std::string_view text) {
  return std::ranges::all_of(base::split(text, '\n'), [](auto line) { return base::printable(line) == line; });
}

/// Everything that is made from a choice.
inline void choose_and_hand_off(const Request& request, const Inventory& inventory) {
  allowing_errors([&] {
    const Report report = explain(request, inventory);
    require(report.placement.has_value() != report.error.has_value());
    require(is_printable(to_json(report)));
    if (!report.placement) return require(is_printable(report.error->what()));
    require(is_printable(report.placement->summary()) && report.placement->devices.size() == request.count);
    for (const EngineKind engine :
         {EngineKind::torch, EngineKind::jax, EngineKind::onnxruntime, EngineKind::llama_cpp, EngineKind::environment})
      allowing_errors([&] { require(is_printable(handoff_text(*report.placement, engine))); });
  });
}

}  // namespace anydev::fuzz
