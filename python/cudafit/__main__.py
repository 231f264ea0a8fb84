"""`python -m cudafit` runs the command that was installed with this package."""

import os
import subprocess
import sys
from importlib.metadata import files


def main() -> None:
    os.environ["VIRTUAL_ENV"] = sys.prefix  # so that --package and doctor read the packages of this interpreter
    [command] = [str(file.locate()) for file in files("cudafit") or [] if file.name in ("cudafit", "cudafit.exe")]
    if sys.platform == "win32":  # there, exec returns to the shell before the new process ends
        sys.exit(subprocess.call([command, *sys.argv[1:]]))
    os.execv(command, ["cudafit", *sys.argv[1:]])


main()
