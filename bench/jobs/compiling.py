"""The time that cudafit adds to a build."""

import shutil

from .inputs import ROOT, TOOLKIT, Inputs
from .timing import Command, measure_command, print_row, time_median, time_once

SEPARATE = "-DCUDAFIT_SEPARATE_COMPILATION"
CCCL = "#include <cuda/devices>\n"
# Each header, an expression that uses it, and the same expression for CCCL.
HEADER_USES = [
    (
        "arch.hpp",
        "cudafit::limits_of({8, 6}).threads_per_multiprocessor",
        "cuda::arch_traits<cuda::arch_id::sm_86>().max_threads_per_multiprocessor",
    ),
    (
        "device.hpp",
        "cudafit::devices()[0].get<cudafit::attr::multiprocessor_count>()",
        "cuda::devices[0].attribute(cuda::device_attributes::multiprocessor_count)",
    ),
    ("cudafit.hpp", "0", "0"),
]
REQUIRE = "#include <cudafit/cudafit.hpp>\nint main() { cudafit::require(); }"
LAUNCH = "__global__ void kernel() {{}}\nvoid launch(int size) {{ {}; kernel<<<1, size>>>(); }}\n"
LAUNCH_CHECKS = {
    "error_check.hpp": "CUDAFIT_CHECK(cudaGetLastError())",
    "runtime.hpp": "cudafit::limits_of(kernel, cudafit::devices()[0]).check(1, size).throw_if_failed()",
}


def measure_compiling(inputs: Inputs) -> None:
    scratch = inputs.scratch_directory

    def time_compilation(name: str, code: str, *options: str) -> float:
        (scratch / name).write_text(code)
        compiler = ["nvcc"] if name.endswith(".cu") else ["g++", "-O2"]
        command: Command = [*compiler, "-std=c++17", f"-I{ROOT / 'include'}", *options, "-c", scratch / name]
        return time_median([*command, "-o", scratch / "use.o"])

    for header, own_use, peer_use in HEADER_USES if inputs.cccl_directory else []:
        cccl_options = [f"-I{inputs.cccl_directory}", f"-I{TOOLKIT / 'include'}"]
        peer_time = time_compilation("use.cpp", f"{CCCL}int f() {{ return {peer_use}; }}", *cccl_options)
        code = f"#include <cudafit/{header}>\nint f() {{ return {own_use}; }}"
        print_row(f"`{header}`, header-only", time_compilation("use.cpp", code), "CCCL", peer_time)
        print_row(f"`{header}`, separate", time_compilation("use.cpp", code, SEPARATE), "CCCL", peer_time)
    header_only_time = time_compilation("use.cpp", REQUIRE)
    print_row("`require()`, separate", time_compilation("use.cpp", REQUIRE, SEPARATE), "header-only", header_only_time)
    if shutil.which("nvcc"):
        plain_time = time_compilation("use.cu", LAUNCH.format(""))
        for header, check in LAUNCH_CHECKS.items():
            own_time = time_compilation("use.cu", f"#include <cudafit/{header}>\n{LAUNCH.format(check)}", SEPARATE)
            print_row(f"a `.cu` file with `{header}`, separate", own_time, "a plain file", plain_time)
    gate = scratch / "gate"
    time_once(["cmake", "-S", ROOT / "tools/gate", "-B", gate, f"-DCUDAFIT_INCLUDE_DIR={ROOT}/include"])
    print_row("building the CMake gate, once", time_once(["cmake", "--build", gate]))
    measure_command(
        "the gate, per link", [gate / "cudafit-gate", "require", f"FILE={ROOT}/examples/sample.fatbin", "8.9"]
    )
