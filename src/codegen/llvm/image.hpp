#pragma once

#include <string_view>

#include "codegen/compiler.hpp"

namespace anydev::codegen {

/// Turns the ELF object in `code.bytes` into an image, and finds its entry. Refuses one that needs anything outside
/// itself.
void link_image(Code& code, std::string_view entry);

}  // namespace anydev::codegen
