#include "evidence.hpp"

namespace anydev::cli {

Table evidence_table() {
  Table table(1, 2);
  table.add({{"cpu"}, {"run on hardware: an AMD EPYC and an Intel Xeon; Arm code only under QEMU"}});
  table.add({{"cuda"}, {"run on hardware before its latest changes: an H100 and an H200"}});
  table.add({{"hip"}, {"compiled only, by AMD's hiprtc, and run on a simulated driver: never on an AMD GPU"}});
  table.add({{"metal"}, {"simulated only: never built or run on a Mac, nor compiled by Apple's compiler"}});
  table.add({{"wgpu"}, {"run on hardware before its latest changes: Vulkan on an H100 and an H200; GL in software"}});
  return table;
}

}  // namespace anydev::cli
