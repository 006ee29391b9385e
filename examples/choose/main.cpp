// Gives a program that has its own engine the flags --device and --dtype. It links only anydev::device.
//
//   choose [--device auto|gpu|cuda:1|...] [--dtype auto|f32|f16|bf16]

#include <iostream>
#include <string_view>

#include <anydev/device.hpp>

int main(int argc, char** argv) try {
  anydev::Request request;
  for (int at = 1; at < argc; at += 2) {
    const std::string_view flag = argv[at];
    if (flag == "--device" && at + 1 < argc) {
      request.text = argv[at + 1];
    } else if (flag == "--dtype" && at + 1 < argc) {
      request.dtype = anydev::parse_dtype_choice(argv[at + 1]);
    } else {
      std::cerr << "usage: choose [--device REQUEST] [--dtype auto|f32|f16|bf16]\n";
      return 2;
    }
  }

  const anydev::Placement placement = anydev::select(request);
  if (placement.degraded()) std::cerr << "warning: a GPU is not used; " << placement.lost_gpu->remedy << '\n';
  for (const std::string& note : placement.notes) std::cerr << "note: " << note << '\n';

  // Here a real program hands placement.device and placement.dtype to its engine.
  std::cout << placement.summary() << '\n';
  return 0;
} catch (const anydev::Error& error) {
  std::cerr << to_string(error.reason()) << ": " << error.what() << '\n';
  return error.reason() == anydev::Reason::invalid_argument ? 2 : 1;
}
