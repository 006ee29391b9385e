#include "client/program_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>

#include "base/log.hpp"
#include "client/features.hpp"
#include "codegen/build_id.hpp"
#include "lang/tracer.hpp"

namespace anydev::detail {

ProgramTable::Entry* ProgramTable::look_up(std::size_t hash, const Specialization& wanted) {
  for (auto [at, end] = entries_.equal_range(hash); at != end; ++at) {
    Entry& entry = *at->second;
    // A linker may give two bodies with the same code one address, though their parameters differ; `trace` then
    // differs.
    if (entry.kernel.body == wanted.kernel.body && entry.kernel.trace == wanted.kernel.trace &&
        entry.block == wanted.block && entry.kernel.options == wanted.kernel.options &&
        entry.kernel.name == wanted.kernel.name && std::ranges::equal(entry.config, wanted.config)) {
      return &entry;
    }
  }
  return nullptr;
}

ProgramTable::Entry& ProgramTable::entry_for(const Specialization& wanted) {
  const std::string_view config(reinterpret_cast<const char*>(wanted.config.data()), wanted.config.size());
  const std::size_t hash = std::hash<KernelDefinition::Erased>()(wanted.kernel.body) +
                           std::hash<std::string_view>()(config) + wanted.block[0];
  {
    const std::shared_lock lock(*mutex_);
    if (Entry* entry = look_up(hash, wanted)) return *entry;
  }
  const std::scoped_lock lock(*mutex_);
  if (Entry* entry = look_up(hash, wanted)) return *entry;
  // Whole before it is listed: half of one could pass for another kernel's.
  auto entry = std::make_unique<Entry>();
  entry->kernel = wanted.kernel;
  entry->block = wanted.block;
  entry->config.assign(wanted.config.begin(), wanted.config.end());
  return *entries_.emplace(hash, std::move(entry))->second;
}

const runtime::Program& ProgramTable::find(const Specialization& wanted) {
  Entry& entry = entry_for(wanted);
  if (!entry.ready) {
    const std::scoped_lock lock(entry.compiling);
    if (!entry.ready) entry.program = compile(trace(wanted));
    entry.ready = true;
  }
  return *entry.program;
}

std::unique_ptr<runtime::Program> ProgramTable::compile(const ir::Kernel& kernel) {
  const std::string key = KernelCache::key(kernel, backend_.code_kind(), codegen::build_id);
  const std::optional<std::string> cached = cache_.find(key);
  base::log(fmt::format("preparing kernel {:?} for {}, in blocks of {}{}", kernel.name, backend_.properties().target,
                        fmt::join(kernel.block, " x "), cached ? ", from the cache" : ""));
  if (cached) return backend_.load(kernel, *cached);
  const std::string generated = backend_.generate(kernel);
  std::unique_ptr<runtime::Program> program = backend_.load(kernel, generated);
  if (!generated.empty()) cache_.store(key, generated);
  return program;
}

ir::Kernel ProgramTable::trace(const Specialization& wanted) const {
  const Properties& device = backend_.properties();
  ir::Kernel kernel = lang::trace(
      wanted.kernel, wanted.config.data(),
      {wanted.block, backend_.has_library_math(), device.fused_multiply_add, backend_.can_print(), device.matrix_f16,
       device.matrix_bf16, device.matrix_groups, device.background_copies, backend_.scales_floats()});
  require_features(kernel, device);
  return kernel;
}

}  // namespace anydev::detail
