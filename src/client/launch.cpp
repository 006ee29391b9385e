#include "client/launch.hpp"

#include <fmt/format.h>

#include "ir/print.hpp"

namespace anydev {
namespace {

/// A kernel that counts in 32 bits must not meet anything that would wrap.
void require_counts_fit(const ir::Signature& kernel, const detail::Grid& grid,
                        std::span<const runtime::Binding> buffers) {
  for (std::size_t axis = 0; kernel.needs_32_bit_grid && axis < 3; ++axis) {
    if (const std::uint64_t threads = std::uint64_t{grid.blocks.at(axis)} * grid.block.at(axis); threads > UINT32_MAX) {
      throw Error(Reason::invalid_argument,
                  fmt::format("kernel {:?} numbers its threads in 32 bits, and the grid has {}", kernel.name, threads),
                  "use k::global_id64() and k::global_size64()");
    }
  }
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].count <= UINT32_MAX || !kernel.memories[i].short_length) continue;
    throw Error(Reason::invalid_argument,
                fmt::format("kernel {:?} reads the size of argument {} in 32 bits, and it has {} elements", kernel.name,
                            kernel.memories[i].position, buffers[i].count),
                "use size64()");
  }
}

/// The launches that this thread is timing on one stream, for as long as it exists.
class Profile : public detail::ScopedOnStream<Profile> {
 public:
  explicit Profile(const detail::Stream& stream) : ScopedOnStream(stream) {}

  void launch(const runtime::Dispatch& dispatch) {
    const auto read_clock = [&] { return stream_.ask(&runtime::Queue::mark, true); };
    std::unique_ptr<runtime::Marker> start = read_clock();
    try {
      stream_.ask(&runtime::Queue::launch, dispatch);
    } catch (...) {
      read_clock();  // A queue may hold its work back between two readings.
      throw;
    }
    launches_.push_back({dispatch.program, std::move(start), read_clock()});
  }

  std::vector<KernelTime> times() const {
    std::vector<KernelTime> all;
    all.reserve(launches_.size());
    for (const Timed& timed : launches_)
      all.push_back({timed.program->signature().name, timed.end->seconds_since(*timed.start)});
    return all;
  }

 private:
  struct Timed {
    const runtime::Program* program;
    std::unique_ptr<runtime::Marker> start;
    std::unique_ptr<runtime::Marker> end;
  };

  std::vector<Timed> launches_;
};

}  // namespace

void detail::throw_argument_out_of_range(std::uint32_t position) {
  throw Error(Reason::invalid_argument,
              fmt::format("the value of argument {} does not fit the kernel parameter's integer type", position),
              "give the parameter a wider or a signed type");
}

std::optional<runtime::Dispatch> detail::prepare(const Stream& stream, const KernelDefinition& kernel,
                                                 const Launch& launch, const Arguments& arguments,
                                                 std::span<runtime::Binding> bindings) {
  stream.device->require_usable();
  const Grid grid = resolve(launch, stream.device->backend->properties());
  for (std::size_t i = 0; i < bindings.size(); ++i)
    bindings[i] = {stream.use(arguments.buffers[i].bytes), arguments.buffers[i].count};
  const runtime::Program& program = *stream.device->pool.making_room(
      [&] { return &stream.device->programs.find({kernel, grid.block, arguments.config}); });
  if (grid.empty()) return std::nullopt;
  require_counts_fit(program.signature(), grid, bindings);
  return runtime::Dispatch{&program, grid.blocks, bindings, arguments.scalars};
}

bool detail::is_profiled(const Stream& stream) { return Profile::of(stream) != nullptr; }

void detail::submit(const Stream& stream, const runtime::Dispatch& dispatch) {
  Profile* profile = Profile::of(stream);
  profile != nullptr ? profile->launch(dispatch) : stream.ask(&runtime::Queue::launch, dispatch);
}

void Client::launch_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                           const detail::Arguments& arguments) const {
  if (detail::Capture* capture = detail::Capture::of(*stream_)) return capture->add(kernel, launch, arguments);
  std::array<runtime::Binding, ir::most_buffers> bindings;
  if (const auto dispatch =
          prepare(*stream_, kernel, launch, arguments, std::span(bindings).first(arguments.buffers.size())))
    submit(*stream_, *dispatch);
}

Listing Client::inspect_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                               const detail::Arguments& arguments) const {
  stream_->device->require_usable();
  const ir::Kernel traced =
      stream_->device->programs.trace({kernel, detail::resolve(launch, properties()).block, arguments.config});
  Listing listing = stream_->device->backend->list(traced);
  listing.traced_ir = ir::to_string(traced);
  return listing;
}

std::vector<KernelTime> Client::profile(const std::function<void()>& work) const {
  Profile profile(*stream_);
  work();
  wait();
  return profile.times();
}

}  // namespace anydev
