"""in_one_process.py LIBRARY local|global NAME...: each of those compiles and runs new code in turn, twice around."""

import ctypes
import os
import sys
from pathlib import Path

import numpy as np

library, scope, *names = sys.argv[1:]
# Global symbols are where two copies of LLVM would meet.
mode = os.RTLD_NOW | (os.RTLD_GLOBAL if scope == "global" else os.RTLD_LOCAL)
sys.setdlopenflags(mode)


def power(name, x, exponent):
    if name == "numba":
        import numba

        return numba.njit(lambda x: x**exponent)(x)
    if name == "torch":
        import torch

        return (torch.from_numpy(x) ** exponent).numpy()
    raise_to = ctypes.CDLL(library, mode).raise_to
    raise_to.argtypes = [ctypes.c_char_p, ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t]
    raise_to.restype = ctypes.c_bool
    assert raise_to(name.encode(), exponent, x.ctypes.data, x.size)
    return x


numbers = np.arange(100_000, dtype=np.float32) % 50
for exponent in (2, 3):
    for name in names:
        np.testing.assert_array_equal(power(name, numbers.copy(), exponent), numbers**exponent, err_msg=name)
print(Path("/proc/self/maps").read_text())
