#include "conformance/neon/backend.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <mutex>

#include "base/files.hpp"
#include "base/library.hpp"
#include "base/process.hpp"
#include "codegen/compiler.hpp"
#include "codegen/cpu_abi.hpp"
#include "conformance/neon/arena.hpp"
#include "runtime/host_backend.hpp"

namespace anydev::testing::neon {
namespace {

constexpr codegen::Target target{codegen::Machine::neon};

struct EmulatedProgram : runtime::Program {
  EmulatedProgram(const ir::Signature& signature, codegen::Code made, std::byte* placed)
      : Program(signature), code(std::move(made)), image(placed) {}
  codegen::Code code;
  std::byte* image;
};

class EmulatedBackend final : public runtime::HostBackend {
 public:
  EmulatedBackend()
      : HostBackend({.name = "QEMU",
                     .target = "aarch64",
                     .max_buffer_bytes = arena_bytes / 4,
                     .fused_multiply_add = true,
                     .processors = 1,
                     .vector_lanes = target.vector_lanes()}),
        arena_(memfd_create("arena", MFD_CLOEXEC)),
        plugin_(base::Library(NEON_PLUGIN).find<codegen::PluginEntry>("anydev_llvm_compile")) {
    void* start = reinterpret_cast<void*>(arena_address);
    if (plugin_ == nullptr || ftruncate(arena_.number(), arena_bytes) != 0 ||
        mmap(start, arena_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, arena_.number(), 0) !=
            start) {
      throw Error(Reason::driver_error, "the emulator's plug-in or memory cannot be had");
    }
  }

  /// Addresses are never used twice; the pages go back to the system.
  Allocated allocate(std::size_t bytes) override {
    const std::size_t end = used_ += (bytes + page) / page * page;
    if (end > arena_bytes) throw Error(Reason::out_of_memory, "the emulator's arena is used up");
    return {reinterpret_cast<void*>(arena_address + end - (bytes + page) / page * page), true};
  }
  void release(runtime::MemoryHandle memory, std::size_t bytes) noexcept override {
    madvise(memory, bytes, MADV_REMOVE);
  }

  std::string generate(const ir::Kernel&) override { return {}; }
  Listing list(const ir::Kernel& kernel) override { return codegen::list(kernel, target, plugin_); }

  std::unique_ptr<runtime::Program> load(const ir::Kernel& kernel, const std::string&) override {
    codegen::Code code = codegen::compile(kernel, target, codegen::Output::image, plugin_);
    auto* image = static_cast<std::byte*>(allocate(code.bytes.size()).memory);
    std::memcpy(image, code.bytes.data(), code.bytes.size());
    return std::make_unique<EmulatedProgram>(kernel, std::move(code), image);
  }

  std::optional<Error> run(const runtime::Dispatch& dispatch) override {
    const auto& program = static_cast<const EmulatedProgram&>(*dispatch.program);
    const std::scoped_lock lock(mutex_);
    auto& shared = *reinterpret_cast<Shared*>(arena_address);
    for (std::size_t i = 0; i < dispatch.buffers.size(); ++i) {
      const auto& [data, count] =
          shared.buffers.at(i) = {runtime::host_pointer(dispatch.buffers[i].start), dispatch.buffers[i].count};
      shared.ranges.at(i + 2) = {data, count * program.signature().memories[i].element_size};
    }
    std::ranges::copy(dispatch.scalars, shared.scalars.begin());
    shared.launch = {nullptr, nullptr, shared.buffers.data(), shared.scalars.data(), dispatch.blocks};
    void* scratch = allocate(program.code.scratch_bytes).memory;
    shared.ranges[0] = {scratch, program.code.scratch_bytes};
    shared.ranges[1] = {program.image, program.code.bytes.size()};
    shared.call = {reinterpret_cast<decltype(Call::entry)>(program.image + program.code.entry),
                   &shared.launch,
                   scratch,
                   std::uint64_t{dispatch.blocks[0]} * dispatch.blocks[1] * dispatch.blocks[2],
                   shared.ranges.data(),
                   dispatch.buffers.size() + 2};

    const std::string file = fmt::format("/proc/{}/fd/{}", base::process_id(), arena_.number());
    const base::Outcome outcome = base::run_all({{{QEMU, NEON_RUNNER, file}}}, std::chrono::minutes(5)).at(0);
    const auto header = *static_cast<codegen::CpuScratchHeader*>(scratch);
    release(scratch, program.code.scratch_bytes);
    if (outcome.exit_status != 0) throw Error(Reason::driver_error, "the emulator " + outcome.ending());
    return runtime::fault_in(header, dispatch);
  }

 private:
  struct Shared {
    Call call;
    codegen::CpuLaunch launch;
    std::array<codegen::CpuBuffer, ir::most_buffers> buffers;
    std::array<Range, ir::most_buffers + 2> ranges;
    std::array<std::byte, ir::most_scalar_bytes> scalars;
  };
  static_assert(sizeof(Shared) <= page);

  base::Descriptor arena_;
  codegen::PluginEntry* plugin_;
  std::atomic<std::size_t> used_{page};
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<runtime::Backend> open() {
  if (!base::exists(QEMU) || !base::exists(NEON_RUNNER))
    throw Error(Reason::not_linked, "emulating NEON needs qemu-user, clang-22 and lld-22");
  return std::make_unique<EmulatedBackend>();
}

}  // namespace anydev::testing::neon
