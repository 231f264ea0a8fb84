"""The remaining commands, and the cost of the Python module."""

import sys
from pathlib import Path

from .inputs import LARGE_LIBRARIES, ROOT, SAMPLE, Inputs
from .timing import Command, measure_command, time_median


def measure_interfaces(inputs: Inputs) -> None:
    file = [*inputs.find_libraries(LARGE_LIBRARIES[-1]), SAMPLE][0]
    argument_lists: list[Command] = [
        ["coverage", file],
        ["diff", file, file],
        ["flags", "--gpu", "RTX 5090"],
        ["launch", "--gpu", "9.0"],
        ["explain", "209", "--gpu", "9.0"],
        ["machine", "--machine", ROOT / "tests/data/host/nvidia-smi-q.txt"],
    ]
    for arguments in argument_lists:
        job = " ".join(Path(argument).name for argument in arguments)
        measure_command(f"`{job}`", [inputs.cudafit, *arguments])
    python: Command = ["env", f"PYTHONPATH={inputs.build_directory / 'python'}", sys.executable, "-c"]
    startup_time = time_median([*python, "pass"])
    for code in ("import cudafit", "import cudafit; cudafit.check(gpus=['9.0'])"):
        measure_command(f"Python: `{code}`", [*python, code], "an empty program", startup_time)
