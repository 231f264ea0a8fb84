"""Programs and libraries whose kernel bodies are under architecture guards."""

from support.harness import map_parallel, run_tool, write_file

GUARDED = "#if __CUDA_ARCH__ >= 900\n*data = 7;\n#else\n{}\n#endif"
# The body of each unit's kernel, and its targets: 80 is SASS, compute_80 is PTX, and 75:90 is sm_90 from compute_75.
UNITS = {
    "empty": (GUARDED.format(""), "80 compute_80"),
    "trap": (GUARDED.format("__trap();"), "80 compute_80"),
    "assertion": (GUARDED.format("assert(false);"), "compute_80"),
    "virtual": (GUARDED.format(""), "75:90"),
    "suffix": ("#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n*data = 7;\n#endif", "90"),
    "complete": (GUARDED.format(""), "80 90"),
    "retired": ("#if __CUDA_ARCH__ < 900\n*data = 7;\n#endif", "80 90"),
    "intended": ("", "75 80 compute_80"),
    "fallback": ("*data = 7;", "80 compute_80"),
    "hello": ('printf("%p", data);', "90"),
    "debug": (GUARDED.format(""), "80:90 compute_80 -G"),
    "rdc": (GUARDED.format(""), "80:90 -rdc=true"),
}
# Each program launches the kernel of its first unit, and prints the error and the stored value.
KERNEL_PROGRAMS = {name: [name] for name in UNITS} | {"dispatch": ["trap", "fallback"]}
SOURCE = """#include <cassert>
#include <cstdio>
__global__ void NAME_kernel(int* data) {
BODY
}
__attribute__((weak)) int main() {
  int* data = nullptr;
  int value = 0;
  cudaMalloc(&data, sizeof value);
  cudaMemset(data, 0, sizeof value);
  NAME_kernel<<<1, 1>>>(data);
  const int error = cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);
  printf("\\n%d %d\\n", error, value);
}
"""


def get_nvcc_flags(targets):
    def get_flag(target):
        if target.startswith("-"):
            return target
        if target.startswith("compute_"):
            return f"-gencode=arch={target},code={target}"
        return f"-gencode=arch=compute_{target.split(':')[0]},code=sm_{target.split(':')[-1]}"

    return [get_flag(target) for target in targets.split()]


def build_kernel_programs(directory):
    def compile_unit(name):
        body, targets = UNITS[name]
        write_file(directory / f"{name}.cu", SOURCE.replace("NAME", name).replace("BODY", body))
        run_tool("nvcc", "-Xcompiler=-fPIC", "-c", f"{name}.cu", *get_nvcc_flags(targets), cwd=directory)

    def link(output, units, *flags):
        flags += tuple(get_nvcc_flags(UNITS["rdc"][1])) if units == ["rdc"] else ("--no-device-link",)
        run_tool("nvcc", *flags, *(f"{name}.o" for name in units), "-o", output, cwd=directory)

    map_parallel(compile_unit, UNITS)
    map_parallel(lambda name: link(name, KERNEL_PROGRAMS[name]), KERNEL_PROGRAMS)
    map_parallel(lambda name: link(f"lib{name}.so", [name], "-shared"), ["empty", "suffix", "trap", "virtual"])
    return directory
