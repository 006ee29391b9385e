#include <fmt/format.h>

#include <deque>

#include <anydev/graph.hpp>

#include "client/capture.hpp"
#include "client/launch.hpp"

namespace anydev {
namespace {

constexpr std::size_t most_launches = 1 << 20;

}  // namespace

struct Graph::State {
  /// What a dispatch refers to.
  struct Held {
    std::vector<runtime::Binding> bindings;
    std::vector<std::byte> scalars;
    std::vector<detail::Share> buffers;
  };

  Client client;
  std::deque<Held> held = {};
  std::vector<runtime::Dispatch> dispatches = {};
  /// Made at the first replay after a change; null within it if the runtime has nothing better than launching.
  std::optional<std::unique_ptr<runtime::Recording>> recording = {};
};

Graph::Graph(const Client& stream) : state_(std::make_unique<State>(State{stream})) {}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

Graph::State& Graph::state() const {
  if (!state_) throw Error(Reason::invalid_argument, "the graph has been moved from");
  return *state_;
}

void Graph::add_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                       const detail::Arguments& arguments) {
  State& graph = state();
  std::vector<runtime::Binding> bindings(arguments.buffers.size());
  const auto dispatch = prepare(graph.client.stream(), kernel, launch, arguments, bindings);
  if (!dispatch) return;
  if (graph.dispatches.size() == most_launches) {
    throw Error(Reason::invalid_argument, fmt::format("a graph holds at most {} launches", most_launches),
                "replay a shorter one several times");
  }
  State::Held& held = graph.held.emplace_back(
      State::Held{std::move(bindings), {arguments.scalars.begin(), arguments.scalars.end()}, {}});
  for (const detail::BufferArgument& buffer : arguments.buffers) held.buffers.emplace_back(buffer.bytes.allocation);
  graph.dispatches.push_back({dispatch->program, dispatch->blocks, held.bindings, held.scalars});
  graph.recording.reset();
}

void Graph::record(const std::function<void()>& work) {
  State& graph = state();
  // They differ after an `add` that ran out of memory.
  const std::size_t dispatches = graph.dispatches.size();
  const std::size_t held = graph.held.size();
  try {
    const detail::Capture capture(graph.client.stream(), *this);
    work();
  } catch (...) {
    graph.dispatches.resize(dispatches);
    graph.held.resize(held);
    throw;
  }
}

void detail::Capture::refuse() {
  throw Error(Reason::invalid_argument, "a graph is being recorded on this stream, and can hold only launches",
              "upload, fill, copy and wait before or after Graph::record");
}

void Graph::replay() {
  State& graph = state();
  const detail::Stream& stream = graph.client.stream();
  stream.require_queue();
  if (graph.dispatches.empty()) return;
  if (!graph.recording) graph.recording = stream.ask(&runtime::Queue::record, graph.dispatches);
  if (runtime::Recording* recording = graph.recording->get(); recording != nullptr && !is_profiled(stream))
    return stream.device->pool.making_room([&] { recording->replay(); });
  for (const runtime::Dispatch& dispatch : graph.dispatches) submit(stream, dispatch);
}

}  // namespace anydev
