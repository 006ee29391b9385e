#pragma once

#include <anydev/device/info.hpp>

#include "drivers/cuda_compute.hpp"
#include "runtime/cuda_like/context.hpp"

namespace anydev::runtime::cuda {

namespace driver = drivers::cuda;

/// A card's primary context, which PyTorch and the CUDA runtime share.
class Context final : public cuda_like::Context {
 public:
  /// Throws `no_such_device` unless the card has the UUID in `info`.
  Context(Device device, const DeviceInfo& info);
  ~Context() override;

  const driver::ComputeApi cuda;

  std::uint32_t attribute(int which) const;
  /// As in sm_90.
  std::uint32_t capability() const { return capability_; }
  std::uint32_t processors() const { return processors_; }
  bool has_matrix_groups() const { return has_matrix_groups_; }

  /// With `launches_early_`, a small kernel starts while the one ahead of it still runs. Its code waits for that one.
  driver::Result launch(Launch work) const noexcept override;
  const char* name() const override { return "CUDA"; }
  void* native() const override { return context_; }
  bool keeps_running_graphs() const override { return true; }

 private:
  Context(Device device, const driver::ComputeApi& calls, const DeviceInfo& info);

  /// Whether it takes at most about a quarter of the card. Blocks that wait keep other streams' work out.
  bool is_small(const Launch& work) const;
  driver::Result enter(int& /*host_state*/) const noexcept override { return cuda.push_context(context_); }
  void leave(int host_state, driver::Result result) const noexcept override;
  std::string describe(driver::Result result) const override { return cuda.describe(result); }
  void throw_if_own(driver::Result result, const std::string& detail) const override;

  driver::Handle card_ = 0;
  driver::Context context_ = nullptr;
  std::uint32_t capability_ = 0;
  std::uint32_t processors_ = 0;
  bool has_matrix_groups_ = false;
  bool launches_early_ = false;
};

}  // namespace anydev::runtime::cuda
