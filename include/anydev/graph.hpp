#pragma once

#include <functional>
#include <memory>

#include <anydev/client.hpp>

namespace anydev {

namespace detail {
class Capture;
}

/// A sequence of launches that is given once and replayed on one stream, with little work on the host: the driver's
/// own graph on CUDA and HIP. It keeps its buffers alive and its scalar arguments' values. One thread at a time may use
/// it. More than 1,048,576 launches are `invalid_argument`.
class Graph {
 public:
  explicit Graph(const Client& stream);
  Graph(Graph&&) noexcept;
  Graph& operator=(Graph&&) noexcept;
  ~Graph();

  /// Checks and compiles as `Client::launch` does, and adds the launch to the end without running it.
  template <class Signature, class... Argument>
  void add(const Kernel<Signature>& kernel, const Launch& launch, const Argument&... arguments) {
    typename Kernel<Signature>::Arguments packed(arguments...);
    add_packed(kernel.definition(), launch, packed.view());
  }

  /// Calls `work`, and adds the launches that this thread makes on the graph's stream meanwhile, without running them.
  /// That takes in tensor operations: their results are filled by each replay, from what their operands hold then.
  /// Any other work on the stream, such as an upload or a wait, is `invalid_argument`. If it throws, nothing is added.
  void record(const std::function<void()>& work);

  /// Queues all the launches, in order.
  void replay();

 private:
  friend class detail::Capture;
  struct State;

  State& state() const;
  void add_packed(const detail::KernelDefinition& kernel, const Launch& launch, const detail::Arguments& arguments);

  std::unique_ptr<State> state_;
};

}  // namespace anydev
