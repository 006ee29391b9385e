#include "runtime/metal/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "codegen/source/cpp_dialect.hpp"
#include "codegen/source/msl.hpp"
#include "codegen/source/printer.hpp"
#include "ir/passes.hpp"

namespace anydev::runtime::metal {
namespace {

namespace source = codegen::source;

/// Metal's table has 31 entries.
constexpr std::size_t most_slots = 31 - source::msl_first_slot_index;

constexpr std::size_t most_launch_bytes =
    sizeof(source::MslHeader) + ir::most_buffers * sizeof(source::MslBuffer) + ir::most_scalar_bytes;
static_assert(most_launch_bytes <= 4096, "setBytes takes no more");

/// Metal's fast maths regroups sums and takes all numbers to be finite, which not even `FloatMode::fast` allows.
Owned compile_options(const Context& metal) {
  const driver::Api& api = metal.api;
  Owned options = metal.require(api.init(api.alloc(api.find_class("MTLCompileOptions")).release()), "setting options");
  api.set_language_version(options.get(), driver::language_2_3);
  if (api.responds_to(options.get(), api.set_math_mode.selector)) {
    api.set_math_mode(options.get(), driver::math_safe);
    api.set_math_functions(options.get(), driver::functions_precise);
  } else {
    api.set_fast_math(options.get(), false);
  }
  return options;
}

}  // namespace

std::string print_unshared(const ir::Kernel& ssa) { return source::print_msl(ssa, no_sharing(ssa)); }

MetalProgram::MetalProgram(const Context& context, const ir::Kernel& traced)
    : Program(traced), metal_(context), ssa_(ir::optimize(traced)) {
  if (const Sharing slots = no_sharing(ssa_); slots.size() <= most_slots) pipeline_for(slots);
}

Owned MetalProgram::compile(const std::string& source) const {
  const driver::Api& api = metal_.api;
  const Pool pool(api);
  const std::string doing = fmt::format("compiling kernel {:?}", ssa_.name);
  Object error = nullptr;
  const Owned library = api.new_library(metal_.gpu(), api.string(source), compile_options(metal_).get(), &error);
  metal_.require(library.get(), doing, error);
  const Owned function = metal_.require(api.new_function(library.get(), api.string(source::msl_entry_name)), doing);
  Owned pipeline = api.new_pipeline(metal_.gpu(), function.get(), &error);
  metal_.require(pipeline.get(), doing, error);

  // Both depend on the kernel, and Metal need not complain of a dispatch that breaks the first.
  if (const driver::UInteger most = api.max_threads(pipeline.get()); most < source::threads_to_launch(ssa_)) {
    throw Error(Reason::missing_feature,
                fmt::format("kernel {:?} has blocks of {} threads, and {} can run only {} of it together", ssa_.name,
                            ssa_.block_size(), metal_.name(), most),
                "use a smaller block");
  }
  const driver::UInteger width = api.simd_width(pipeline.get());
  if (width % ir::warp_size != 0 && std::ranges::any_of(ssa_.code, ir::is_warp_operation, &ir::Instruction::op)) {
    throw Error(Reason::missing_feature,
                fmt::format("kernel {:?} has warp operations, and {} runs it in groups of {} threads", ssa_.name,
                            metal_.name(), width),
                "reach the GPU through wgpu, as \"msl\", which emulates warps");
  }
  return pipeline;
}

Object MetalProgram::pipeline_for(const Sharing& slots) const {
  const std::scoped_lock lock(mutex_);
  auto found = pipelines_.find(slots);
  if (found == pipelines_.end()) found = pipelines_.emplace(slots, compile(source::print_msl(ssa_, slots))).first;
  return found->second.get();
}

void MetalProgram::launch(Batch& batch, const Dispatch& dispatch, Object report) const {
  std::array<std::byte, most_launch_bytes> packed;
  std::byte* end = packed.data() + sizeof(source::MslHeader);
  std::vector<Object> buffers;
  Sharing slots;
  for (const Binding& argument : dispatch.buffers) {
    Object buffer = argument.start.memory != nullptr ? buffer_of(argument.start) : metal_.stand_in();
    slots.push_back(static_cast<std::uint32_t>(std::ranges::find(buffers, buffer) - buffers.begin()));
    if (slots.back() == buffers.size()) buffers.push_back(buffer);
    const source::MslBuffer view{argument.start.offset, argument.count};
    end = std::ranges::copy(std::as_bytes(std::span(&view, 1)), end).out;
  }
  end = std::ranges::copy(dispatch.scalars, end).out;
  if (buffers.size() > most_slots) {
    throw Error(Reason::missing_feature,
                fmt::format("kernel {:?} uses {} different buffers, and {} can bind {}", ssa_.name, buffers.size(),
                            metal_.name(), most_slots),
                "pass slices of one buffer, which count once");
  }

  Object pipeline = pipeline_for(slots);
  const driver::Api& api = metal_.api;
  batch.encode(Batch::Pass::compute, [&](Object encoder) {
    api.set_pipeline(encoder, pipeline);
    api.set_shared_bytes(encoder, source::block_memory_bytes(ssa_), 0);
    api.set_buffer(encoder, report, 0, source::msl_report_index);
    for (std::size_t slot = 0; slot < buffers.size(); ++slot)
      api.set_buffer(encoder, buffers[slot], 0, source::msl_first_slot_index + slot);

    // A thread's position in a dispatch has 32 bits.
    const std::uint32_t threads = source::threads_to_launch(ssa_);
    const std::uint64_t reach = UINT32_MAX / threads;
    const auto [x, y, z] = dispatch.blocks;
    source::MslHeader header{reinterpret_cast<std::uintptr_t>(static_cast<const Program*>(this)), 0, {x, y, z}};
    for (; header.first_block < x; header.first_block += reach) {
      std::memcpy(packed.data(), &header, sizeof(header));
      api.set_bytes(encoder, packed.data(), end - packed.data(), source::msl_launch_index);
      api.dispatch_blocks(encoder, {std::min(reach, x - header.first_block), y, z}, {threads, 1, 1});
    }
  });
}

}  // namespace anydev::runtime::metal
