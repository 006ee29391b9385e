"""anydev in one process with PyTorch, and with Numba and Mesa, which each bring an LLVM of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ANYDEV_FIRST = ["cpu", "vulkan:software", "gl:software", "numba", "torch"]


@pytest.mark.parametrize("scope", ["local", "global"])
@pytest.mark.parametrize("order", [ANYDEV_FIRST, ANYDEV_FIRST[::-1]], ids=["first", "last"])
def test_each_compiles_and_runs_beside_the_others(build_dir, scope, order):
    script = Path(__file__).with_name("in_one_process.py")
    mapped = subprocess.check_output(
        [sys.executable, script, build_dir / "tests/engines/libpowers.so", scope, *order],
        env=os.environ | {"ANYDEV_CACHE_DIR": "/dev/null", "MESA_SHADER_CACHE_DISABLE": "true"},
        text=True,
        timeout=300,
    )
    for library in ["libanydev_llvm.so", "libllvmlite.so", "libLLVM", "libvulkan_lvp.so", "libtorch_cpu.so"]:
        assert library in mapped
