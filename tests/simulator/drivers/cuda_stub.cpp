// The toolkit's link-time libcuda.so: every call gives 34, and writes nothing.

#include "drivers/cuda.hpp"

#define STUB(member, symbol, need, signature) \
  extern "C" int symbol() { return 34; }

ANYDEV_CUDA_SYMBOLS(STUB)
