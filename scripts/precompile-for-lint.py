#!/usr/bin/env python3
"""Has Clang precompile the headers that a build precompiles, into files beside them, where clang-tidy looks.

scripts/precompile-for-lint.py BUILD_DIR CLANG
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path


def main() -> None:
    build, clang = sys.argv[1:]
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        if not entry["file"].endswith("cmake_pch.hxx.cxx"):
            continue
        header = entry["file"].removesuffix(".cxx")
        words = shlex.split(entry["command"])
        options = words[1 : words.index("-Winvalid-pch")]
        output = ["-fpch-instantiate-templates", "-w", "-x", "c++-header", header, "-o", f"{header}.pch"]
        subprocess.run([clang, *options, *output], check=True)


if __name__ == "__main__":
    main()
