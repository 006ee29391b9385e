#include "runtime/cpu/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <span>
#include <utility>

#include "base/cpu_features.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "codegen/cpu_abi.hpp"
#include "runtime/cpu/thread_pool.hpp"
#include "runtime/host_backend.hpp"
#include "runtime/llvm_plugin.hpp"

namespace anydev::runtime::cpu {
namespace {

using codegen::CpuScratchHeader;
using codegen::Machine;

/// In the units of `Code::block_cost`: about a microsecond, below which work is not worth handing to another core.
constexpr std::uint64_t least_shared_cost = 8192;
constexpr std::size_t least_shared_bytes = 256 << 10;

/// The numbers of a `Code`, as they are kept before its image.
using CodeHeader = std::array<std::uint64_t, 3>;

std::string flatten(const codegen::Code& code) {
  const CodeHeader header{code.entry, code.scratch_bytes, code.block_cost};
  return std::string(reinterpret_cast<const char*>(header.data()), sizeof(header)) + code.bytes;
}

codegen::Code unflatten(const std::string& bytes) {
  CodeHeader header{};
  bytes.copy(reinterpret_cast<char*>(header.data()), sizeof(header));
  return {bytes.substr(sizeof(header)), header[0], header[1], header[2]};
}

class CpuProgram final : public Program {
 public:
  CpuProgram(const ir::Signature& signature, const codegen::Code& code)
      : Program(signature),
        scratch_bytes(code.scratch_bytes),
        grain(code.block_cost == 0 ? 1 : (least_shared_cost + code.block_cost - 1) / code.block_cost),
        size_(code.bytes.size()),
        image_(base::map_code(std::as_bytes(std::span(code.bytes)))),
        entry_offset_(code.entry) {
    if (image_ != nullptr) return;
    throw Error(Reason::permission_denied, "the system refused memory for a kernel's machine code",
                "allow this process to make memory executable, or lift its memory limit");
  }
  CpuProgram(const CpuProgram&) = delete;
  CpuProgram& operator=(const CpuProgram&) = delete;
  ~CpuProgram() override { base::unmap_pages(image_, size_); }

  codegen::CpuEntry* entry() const { return reinterpret_cast<codegen::CpuEntry*>(image_ + entry_offset_); }

  const std::uint64_t scratch_bytes;
  /// The fewest blocks that one thread takes at a time.
  const std::uint64_t grain;

 private:
  std::size_t size_;
  std::byte* image_;
  std::uint64_t entry_offset_;
};

/// Memory that this thread keeps for the blocks that it runs. It is not a vector, since destructors that run after its
/// own, as a program's statics' do, may still launch kernels.
thread_local std::span<CpuScratchHeader> thread_scratch;

[[gnu::noinline]] bool grow_scratch(std::uint64_t bytes) noexcept {
  struct Owner {
    static void release() { delete[] std::exchange(thread_scratch, {}).data(); }
    ~Owner() { release(); }
  };
  Owner::release();
  const std::size_t count = bytes / sizeof(CpuScratchHeader);
  auto* made = new (std::nothrow) CpuScratchHeader[count]();
  if (made == nullptr) return false;
  thread_local const Owner owner;
  thread_scratch = {made, count};
  return true;
}

/// False if there is not that much to be had.
bool reserve_scratch(std::uint64_t bytes) noexcept {
  return thread_scratch.size_bytes() >= bytes || grow_scratch(bytes);
}

void print_lanes(const codegen::CpuLaunch* launch, std::uint64_t number, std::uint64_t mask,
                 const std::uint64_t* values, std::uint64_t width) noexcept try {
  const ir::Message& message = static_cast<const ir::Signature*>(launch->print_context)->messages[number];
  std::vector<std::uint64_t> operands(message.types.size());
  for (; mask != 0; mask &= mask - 1) {
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i] = values[i * width + static_cast<unsigned>(std::countr_zero(mask))];
    print_line(message, operands);
  }
} catch (const std::exception&) {
  // Generated code cannot be unwound. There may be no memory for the line.
  std::fputs("(a line could not be formatted)\n", stdout);
}

class CpuBackend final : public HostBackend {
 public:
  CpuBackend(Properties properties, codegen::Target target, std::uint32_t threads)
      : HostBackend(std::move(properties)), target_(target), pool_(threads) {}

  void in_pieces(std::size_t bytes, const std::function<void(std::size_t, std::size_t)>& work) override {
    pool_.run(bytes, least_shared_bytes, work);
  }

  bool scales_floats() const override { return target_.machine == Machine::x86_64_v4; }
  std::string code_kind() const override { return properties().target + (target_.slow_addition ? "/fused" : ""); }

  std::string generate(const ir::Kernel& kernel) override {
    return flatten(codegen::compile(kernel, target_, codegen::Output::image, llvm_plugin()));
  }

  std::unique_ptr<Program> load(const ir::Kernel& kernel, const std::string& generated) override {
    return std::make_unique<CpuProgram>(kernel, unflatten(generated));
  }

  Listing list(const ir::Kernel& kernel) override { return codegen::list(kernel, target_, llvm_plugin()); }

  std::optional<Error> run(const Dispatch& dispatch) override {
    const auto& program = static_cast<const CpuProgram&>(*dispatch.program);
    std::array<codegen::CpuBuffer, ir::most_buffers> buffers;
    for (std::size_t i = 0; i < dispatch.buffers.size(); ++i)
      buffers[i] = {host_pointer(dispatch.buffers[i].start), dispatch.buffers[i].count};
    const codegen::CpuLaunch launch{print_lanes, &program.signature(), buffers.data(), dispatch.scalars.data(),
                                    dispatch.blocks};
    // Before any block runs, since a launch that runs out of memory is made again.
    if (!reserve_scratch(program.scratch_bytes)) {
      throw Error(Reason::out_of_memory, fmt::format("kernel {:?} needs {} bytes for each thread of the host",
                                                     program.signature().name, program.scratch_bytes));
    }
    // The fault of the earliest blocks, so that the report does not depend on timing.
    std::mutex fault_mutex;
    std::uint64_t fault_block = UINT64_MAX;
    CpuScratchHeader fault{};

    const auto run_blocks = [&](std::uint64_t first, std::uint64_t last) {
      CpuScratchHeader& scratch = thread_scratch.front() = {};
      program.entry()(&launch, &scratch, first, last);
      if (scratch.streamed != 0) std::atomic_thread_fence(std::memory_order_seq_cst);
      if (scratch.fault_site_plus_one == 0) return;
      const std::scoped_lock lock(fault_mutex);
      if (first < fault_block) fault = scratch;
      fault_block = std::min(fault_block, first);
    };
    const std::uint64_t blocks = std::uint64_t{dispatch.blocks[0]} * dispatch.blocks[1] * dispatch.blocks[2];
    pool_.run(blocks, program.grain, run_blocks, {reserve_scratch, program.scratch_bytes});
    return fault_in(fault, dispatch);
  }

 private:
  codegen::Target target_;
  ThreadPool pool_;
};

}  // namespace

std::vector<Machine> host_machines() {
  switch (base::cpu_features().level) {
    case base::InstructionSet::x86_64_v4: return {Machine::x86_64_v4, Machine::x86_64_v3, Machine::x86_64};
    case base::InstructionSet::x86_64_v3: return {Machine::x86_64_v3, Machine::x86_64};
    case base::InstructionSet::x86_64: return {Machine::x86_64};
    case base::InstructionSet::neon: return {Machine::neon};
    default: throw Error(Reason::unsupported_arch, "kernels run only on x86-64 and 64-bit Arm processors");
  }
}

codegen::Target default_target() {
  const std::vector<Machine> machines = host_machines();
  const char* setting = std::getenv("ANYDEV_CPU_TARGET");
  const std::string wanted = base::folded(setting != nullptr ? setting : "");
  for (const Machine machine : machines) {
    if (wanted.empty() || wanted == to_string(machine))
      return {.machine = machine, .slow_addition = base::cpu_features().slow_addition};
  }
  throw Error(Reason::invalid_argument, "ANYDEV_CPU_TARGET is " + base::quote(wanted),
              "this CPU runs " + base::join_names(machines));
}

std::unique_ptr<Backend> open(std::string name, codegen::Target target, std::uint32_t threads, std::uint64_t memory) {
  return std::make_unique<CpuBackend>(Properties{.name = std::move(name),
                                                 .target = std::string(to_string(target.machine)),
                                                 .max_buffer_bytes = memory,
                                                 .fused_multiply_add = target.fuses_multiply_add(),
                                                 .processors = threads,
                                                 .vector_lanes = target.vector_lanes()},
                                      target, threads);
}

}  // namespace anydev::runtime::cpu
