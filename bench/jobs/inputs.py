"""The programs and files that the benchmarks use."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "examples/sample.fatbin"
TOOLKIT = Path(shutil.which("nvcc") or "/").resolve().parent.parent
HAS_GPU = Path("/dev/nvidiactl").exists()
LARGE_LIBRARIES = ["libcublas.so.13", "libcusparse.so.12", "libnccl.so.2", "libcublasLt.so.13"]


@dataclass
class Inputs:
    build_directory: Path
    scratch_directory: Path
    site_packages: Path | None
    wheels: list[Path]
    images: list[Path]
    cccl_directory: Path | None

    @property
    def cudafit(self) -> Path:
        return self.build_directory / "cudafit"

    @cached_property
    def libraries(self) -> dict[str, Path]:
        directories = [*(self.site_packages.glob("*/**/lib") if self.site_packages else []), TOOLKIT / "lib64"]
        return {file.name: file for directory in directories for file in directory.glob("lib*.so*")}

    def find_libraries(self, *names: str) -> list[Path]:
        return [self.libraries[name] for name in names if name in self.libraries]
