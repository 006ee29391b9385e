"""Simulated machines for Python processes. tests/simulator/machine.hpp lists what describes a card."""

import os
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def simulated(build_dir, description, python_folders):
    """The environment of a machine such as "nvidia nvidia capability=86". Modules load only from those folders."""
    command = [Path(build_dir) / "bin" / "simulated_machine", *shlex.split(description)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        environment = dict(entry.split("=", 1) for entry in os.fsdecode(program.stdout.read()).split("\0")[:-1])
        # A sanitizer's library may be there too.
        environment["LD_PRELOAD"] = f"{os.environ.get('LD_PRELOAD', '')} {environment['LD_PRELOAD']}"
        root = Path(environment["SIMULATED_ROOT"])
        for folder in sorted(Path(folder) for folder in python_folders if os.path.isdir(folder)):
            link = root / folder.relative_to("/")
            if not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(folder)
        yield environment


def calls(environment, process):
    """What that process asked of the drivers, and the helpers that it started."""
    record = Path(environment["SIMULATED_ROOT"]) / "calls"
    lines = record.read_text().splitlines() if record.exists() else []
    return [call for caller, _, call in (line.partition(" ") for line in lines) if int(caller) == process]
