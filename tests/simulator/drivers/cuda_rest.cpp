// Whatever else of libcuda.so.1 the library binds: such a call is recorded, and not supported.

#include "description.hpp"
#include "drivers/cuda.hpp"

#define NOT_SIMULATED(member, symbol, need, signature) \
  extern "C" [[gnu::weak]] int symbol() {              \
    simulated::record("unsimulated " #symbol);         \
    return 801;                                        \
  }

ANYDEV_CUDA_SYMBOLS(NOT_SIMULATED)
