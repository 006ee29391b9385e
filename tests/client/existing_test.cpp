// Kernels on a wgpu device that this program opens with a copy of wgpu-native of its own.

#include <gmock/gmock.h>

#include <deque>
#include <thread>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <anydev/anydev.hpp>

#include "base/library.hpp"
#include "client/wgpu_application.hpp"
#include "errors.hpp"

namespace anydev {
namespace {

namespace k = lang;
using Ints = std::vector<int>;
using testing::IsEmpty;

const Kernel append_digit{"append_digit", [](k::I32 digit, k::InOut<int> x) {
                            k::exit_if(k::global_id().x >= x.size());
                            x[k::global_id().x] = x[k::global_id().x] * 10 + digit;
                          }};

void append(const Client& gpu, int digit, const Buffer<int>& x) {
  gpu.launch(append_digit, {.threads = x.size(), .block = 64}, digit, x);
}

Client client_of(const WgpuApplication& application) { return client(register_device(application.existing())); }

class Existing : public testing::Test {
  void SetUp() override {
    if (WgpuApplication::adapter() == nullptr) GTEST_SKIP() << "there is no Vulkan adapter";
  }
};

TEST_F(Existing, ADeviceHasOneNameUntilItIsUnregistered) {
  WgpuApplication first;
  const WgpuApplication second;
  const Device device = register_device(first.existing());
  EXPECT_EQ(device, Device::wgpu(Kind::existing(device.index())));
  EXPECT_EQ(register_device(first.existing()), device);
  const Client gpu = client(Device::parse(device.to_string()));
  EXPECT_EQ(gpu.native().context, first.device);
  EXPECT_EQ(gpu.properties().name, describe(Device::vulkan()).name);

  unregister_device(device);
  EXPECT_TRUE(says(error_of([&] { client(device); }), Reason::no_such_device, "register"));
  EXPECT_TRUE(says(error_of([&] { unregister_device(device); }), Reason::no_such_device, "register"));
  const Device next = register_device({.device = second.device, .library = APPLICATIONS_WGPU});
  EXPECT_EQ(next.index(), device.index() + 1);
  EXPECT_EQ(client(next).properties().name, next.to_string());

  first.release_device();
  const auto x = gpu.upload(Ints{1});
  append(gpu, 2, x);
  EXPECT_EQ(gpu.download(x), Ints{12});
}

TEST_F(Existing, WhatCannotBeRegisteredIsRefused) {
  const WgpuApplication application;
  const auto refusal = [](const ExistingWgpu& existing) { return error_of([&] { register_device(existing); }); };
  EXPECT_TRUE(says(refusal({}), Reason::invalid_argument, "null"));
  for (const char* library : {"/nowhere/libwgpu_native.so", "libc.so.6"})
    EXPECT_TRUE(says(refusal({.device = application.device, .library = library}), Reason::invalid_argument, library));
  const WgpuApplication for_drawing([](WGPULimits& limits) { limits.maxStorageBuffersPerShaderStage = 0; });
  EXPECT_TRUE(says(refusal(for_drawing.existing()), Reason::missing_feature, "limits"));
}

TEST_F(Existing, KernelsKeepWithinTheDevicesOwnLimitsAndFeatures) {
  const WgpuApplication application([](WGPULimits& limits) {
    limits.maxComputeInvocationsPerWorkgroup = 128;
    limits.maxComputeWorkgroupsPerDimension = 3;
    limits.maxStorageBufferBindingSize = 1 << 20;
  });
  const Client gpu = client_of(application);
  EXPECT_EQ(gpu.properties().max_block_size, 128);
  EXPECT_FALSE(gpu.properties().f64);
  EXPECT_TRUE(says(error_of([&] { gpu.zeros<int>(1 << 20); }), Reason::out_of_memory, "largest buffer"));
  EXPECT_TRUE(
      says(error_of([&] { gpu.profile([&] { append(gpu, 1, gpu.zeros<int>(1)); }); }), Reason::missing_feature));

  WGPUBuffer large = application.new_buffer(2 << 20);
  EXPECT_TRUE(
      says(error_of([&] { gpu.adopt<int>({large, 1 << 20}, 1); }), Reason::invalid_argument, "max_buffer_bytes"));
  const auto x = gpu.adopt<int>({large}, 1000);
  append(gpu, 7, x);
  // Each of these would use a feature, if the device had it.
  const Kernel emulated{"emulated", [](k::InOut<int> sums, k::Out<Half> halves) {
                          const k::U32 i = k::global_id().x;
                          sums[i] = k::cast<int>(k::cast<std::uint64_t>(k::warp_sum(sums[i])) / (i / 4096 + 2));
                          halves[i] = k::cast<Half>(k::cast<float>(sums[i]));
                        }};
  const auto halves = gpu.zeros<Half>(896);
  gpu.launch(emulated, {.threads = halves.size()}, x, halves);
  EXPECT_THAT(gpu.download(halves), testing::Each(112.0F));
  EXPECT_EQ(application.read(large, 1000).back(), 7);
  EXPECT_THAT(application.heard, IsEmpty());
}

TEST_F(Existing, WorkOnAnAdoptedBufferIsInOrderWithTheApplications) {
  const WgpuApplication application;
  const Client gpu = client_of(application);
  WGPUBuffer shared = application.new_buffer(16);
  const auto x = gpu.adopt<int>({shared, 4}, 2);
  EXPECT_EQ(x.native().handle, shared);
  append(gpu, 9, x);
  application.write(shared, {1, 2, 3, 4});
  append(gpu, 5, x);
  EXPECT_EQ(application.read(shared, 4), (Ints{1, 25, 35, 4}));

  const auto ours = gpu.uninitialized<int>(2);
  gpu.copy(x, ours);
  EXPECT_EQ(application.read(static_cast<WGPUBuffer>(ours.native().handle), 2), (Ints{25, 35}));
  application.release(shared);
  gpu.fill(x, 6);
  EXPECT_EQ(gpu.download(x), (Ints{6, 6}));
  EXPECT_THAT(application.heard, IsEmpty());
}

TEST_F(Existing, TwoBuffersAreNotTakenToOverlap) {
  const WgpuApplication application;
  const Client gpu = client_of(application);
  constexpr std::size_t count = 1 << 22;
  gpu.copy(gpu.adopt<int>({application.new_buffer(4 * count)}, count),
           gpu.adopt<int>({application.new_buffer(4 * count)}, count));
  EXPECT_EQ(gpu.memory_stats().peak_in_use, 0) << "the copy went through a third";
}

TEST_F(Existing, ABufferIsCheckedWhenItIsAdopted) {
  const WgpuApplication application;
  const WgpuApplication other;
  const Client gpu = client_of(application);
  const auto is_refused = [&](NativeMemory memory, const char* words) {
    return says(error_of([&] { gpu.adopt<int>(memory, 2); }), Reason::invalid_argument, words);
  };
  EXPECT_TRUE(is_refused({application.new_buffer(8, WGPUBufferUsage_Vertex)}, "Storage"));
  EXPECT_TRUE(is_refused({application.new_buffer(7)}, "not within"));
  EXPECT_TRUE(is_refused({application.new_buffer(8), 4}, "not within"));
  EXPECT_TRUE(is_refused({application.new_buffer(16), 2}, "multiple of 4"));
  EXPECT_TRUE(is_refused({other.new_buffer(8)}, "doesn't match"));
  WGPUBuffer destroyed = application.new_buffer(8);
  wgpuBufferDestroy(destroyed);
  EXPECT_TRUE(is_refused({destroyed}, "destroyed"));

  WGPUBuffer still_mapped = application.new_buffer(4, WgpuApplication::every_use, true);
  *static_cast<int*>(wgpuBufferGetMappedRange(still_mapped, 0, 4)) = 8;
  EXPECT_EQ(gpu.download(gpu.adopt<int>({still_mapped}, 1)), Ints{8});
  EXPECT_THAT(application.heard, IsEmpty());
  EXPECT_THAT(other.heard, IsEmpty());
}

TEST_F(Existing, WhatABufferCannotDoLeavesTheClientWorking) {
  const WgpuApplication application;
  const Client gpu = client_of(application);
  const auto ours = gpu.upload(Ints{1});
  const auto vertices =
      gpu.adopt<int>({application.new_buffer(4, WGPUBufferUsage_Storage | WGPUBufferUsage_Vertex)}, 1);
  append(gpu, 1, vertices);
  EXPECT_TRUE(says(error_of([&] { gpu.download(vertices); }), Reason::invalid_argument, "CopySrc"));
  EXPECT_TRUE(says(error_of([&] { gpu.copy(ours, vertices); }), Reason::invalid_argument, "CopyDst"));

  WGPUBuffer doomed = application.new_buffer(4);
  const auto x = gpu.adopt<int>({doomed}, 1);
  append(gpu, 1, x);
  wgpuBufferDestroy(doomed);
  const std::vector<std::function<void()>> uses{[&] { append(gpu, 1, x); }, [&] { gpu.fill(x, 0); },
                                                [&] { gpu.fill(x, 1); },    [&] { gpu.copy(x, ours); },
                                                [&] { gpu.copy(ours, x); }, [&] { gpu.download(x); }};
  for (const auto& use : uses) EXPECT_THAT(error_of(std::cref(use)).what(), testing::HasSubstr("destroyed"));
  append(gpu, 2, ours);
  EXPECT_EQ(gpu.download(ours), Ints{12});

  EXPECT_THAT(application.heard, IsEmpty());
  application.write(doomed, {1});
  EXPECT_EQ(application.heard.size(), 1) << "its own mistakes still reach it";
}

TEST_F(Existing, WorkIsStillSubmittedAtOnceAfterATimedLaunchFails) {
  const WgpuApplication application([](WGPULimits& limits) { limits.maxStorageBuffersPerShaderStage = 3; },
                                    {WGPUFeatureName_TimestampQuery});
  const Client gpu = client_of(application);
  const Kernel add{"add", [](k::In<int> a, k::In<int> b, k::Out<int> sum) { sum[0] = a[0] + b[0]; }};
  const auto launch = [&] { gpu.launch(add, {.threads = 1}, gpu.zeros<int>(1), gpu.zeros<int>(1), gpu.zeros<int>(1)); };
  EXPECT_TRUE(says(error_of([&] { gpu.profile(launch); }), Reason::missing_feature, "3 different buffers"));
  WGPUBuffer buffer = application.new_buffer(sizeof(int));
  const auto x = gpu.adopt<int>({buffer}, 1);
  append(gpu, 7, x);
  EXPECT_EQ(application.read(buffer, 1), Ints{7});
}

TEST_F(Existing, AnotherThreadMayPollTheDevice) {
  const WgpuApplication application;
  const Client gpu = client_of(application);
  const std::jthread poller([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) wgpuDevicePoll(application.device, 0, nullptr);
  });
  for (int turn = 0; turn < 100; ++turn) {
    const auto x = gpu.upload(Ints{turn});
    append(gpu, 1, x);
    ASSERT_EQ(gpu.download(x), Ints{turn * 10 + 1});
  }
}

/// Makes each kind of call the first on a device from `open` that was destroyed with work queued.
void after_each_loss(const std::function<Client()>& open, void (*destroy)(const Client&)) {
  const std::vector<std::function<void(const Client&, const Buffer<int>&)>> uses{
      [](const Client& gpu, const auto&) { gpu.wait(); },
      [](const Client& gpu, const auto& x) { gpu.download(x); },
      [](const Client& gpu, const auto& x) { gpu.upload(Ints{1}, x); },
      [](const Client& gpu, const auto& x) { append(gpu, 1, x); },
      [](const Client& gpu, const auto& x) { gpu.launch(append_digit, {.threads = 1, .block = 32}, 1, x); },
      [](const Client& gpu, const auto& x) { gpu.fill(x, 0); },
      [](const Client& gpu, const auto&) { gpu.zeros<int>(1000); },
      [](const Client& gpu, const auto&) { gpu.new_stream(); }};
#ifdef __SANITIZE_ADDRESS__
  // Inside wgpu-native, a device that is destroyed with work queued stays in a cycle after its last handle has gone.
  const __lsan::ScopedDisabler leaks_allowed;
#endif
  for (const auto& use : uses) {
    const Client gpu = open();
    const auto x = gpu.upload(Ints{1});
    append(gpu, 1, x);
    destroy(gpu);
    const auto use_and_wait = [&] {
      use(gpu, x);
      gpu.mark().wait();
    };
    EXPECT_TRUE(says(error_of(use_and_wait), Reason::device_lost)) << &use - uses.data();
    EXPECT_TRUE(says(error_of([&] { gpu.download(x); }), Reason::device_lost));
  }
}

TEST_F(Existing, ADestroyedDeviceIsLostAndStaysSo) {
  std::deque<WgpuApplication> applications;
  after_each_loss([&] { return client_of(applications.emplace_back()); },
                  [](const Client& gpu) { wgpuDeviceDestroy(static_cast<WGPUDevice>(gpu.native().context)); });
  const Device last = register_device(applications.back().existing());
  EXPECT_TRUE(says(error_of([&] { client(last).wait(); }), Reason::device_lost, "register a new device"));
  unregister_device(last);
  EXPECT_TRUE(says(error_of([&] { register_device(applications.back().existing()); }), Reason::device_lost));
}

TEST_F(Existing, ALostAdapterThatAnydevOpenedIsOpenedAgain) {
  static WGPUDevice device = nullptr;
  after_each_loss(
      [] {
        const Client gpu = open("vulkan:0");
        // Asking later would submit the work.
        device = static_cast<WGPUDevice>(gpu.native().context);
        return gpu;
      },
      [](const Client&) {
        base::Library(base::private_directory() / "libwgpu_native.so")
            .find<void(WGPUDevice)>("wgpuDeviceDestroy")(device);
      });
}

}  // namespace
}  // namespace anydev
