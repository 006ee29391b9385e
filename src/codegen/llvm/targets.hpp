#pragma once

namespace anydev::codegen {

void register_targets();

}  // namespace anydev::codegen
