// A kernel for PyTorch's tensors, on the CPU and on CUDA. torch_op.py calls the C functions at the end through ctypes,
// and tensors cross as DLPack, so this is built against neither Python nor PyTorch.

#include <string>
#include <utility>

#include <anydev/anydev.hpp>
#include <anydev/tensor.hpp>

namespace k = anydev::lang;
using anydev::Tensor;

namespace {

template <class T>
void swiglu_kernel(k::TensorIn<T, 2> gate, k::TensorIn<T, 2> up, k::TensorOut<T, 2> result) {
  const auto column = k::global_id().x;
  k::exit_if(column >= result.size(1));
  for (auto row : k::range(k::global_id().y, result.size(0), k::global_size().y)) {
    const k::F32 x = gate[row, column];
    const k::F32 y = up[row, column];
    result[row, column] = k::cast<T>(x / (1 + k::exp(-x)) * y);
  }
}

/// `silu(gate) * up`, as a new tensor or over `gate`.
Tensor swiglu(const Tensor& gate, const Tensor& up, bool in_place) {
  if (gate.rank() != 2 || gate.shape() != up.shape()) {
    throw anydev::Error(
        anydev::Reason::invalid_argument,
        "swiglu takes two matrices of one shape, not " + to_string(gate.shape()) + " and " + to_string(up.shape()));
  }
  const anydev::Client& client = gate.client();
  Tensor result = in_place ? gate : Tensor::uninitialized(client, gate.shape(), gate.dtype());
  const auto rows = std::min<std::int64_t>(result.size(0), client.properties().max_blocks[1]);
  with_element_type(gate.dtype(), [&]<class T>(T) {
    static const anydev::Kernel kernel{"swiglu", swiglu_kernel<T>};
    client.launch(kernel, {.threads = {result.size(1), rows}, .block = {256, 1}}, gate, up, result);
  });
  return result;
}

struct Failure {
  std::string message;
  bool is_bad_argument = false;
};
thread_local Failure last_failure;

/// No exception may reach Python: one is kept for `torch_op_failure`, and the result is null.
template <class Work>
auto guarded(const Work& work) -> decltype(work()) try {
  return work();
} catch (const std::exception& error) {
  const auto* ours = dynamic_cast<const anydev::Error*>(&error);
  last_failure = {error.what(), ours != nullptr && ours->reason() == anydev::Reason::invalid_argument};
  return nullptr;
}

}  // namespace

extern "C" {

/// A client for "cpu", or for "cuda:N" and one of PyTorch's streams there. It is never freed.
const anydev::Client* torch_op_open(const char* device, void* stream) {
  return guarded([&] {
    const anydev::Client shared = anydev::client(anydev::Device::parse(device));
    return new anydev::Client(shared.device().is_cpu() ? shared : shared.on_stream({.queue = stream}));
  });
}

/// Sets each of the two operands to null as it takes that one over.
DLManagedTensorVersioned* torch_op_swiglu(const anydev::Client* client, DLManagedTensorVersioned** operands,
                                          bool in_place) {
  return guarded([&] {
    const Tensor gate = anydev::from_dlpack(std::exchange(operands[0], nullptr), *client);
    const Tensor up = anydev::from_dlpack(std::exchange(operands[1], nullptr), *client);
    return to_dlpack(swiglu(gate, up, in_place));
  });
}

/// Why this thread's last call gave null.
const char* torch_op_failure(bool* is_bad_argument) {
  *is_bad_argument = last_failure.is_bad_argument;
  return last_failure.message.c_str();
}
}
