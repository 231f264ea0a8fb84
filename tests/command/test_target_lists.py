"""Target lists mean what their build tool means."""

import pytest
from support.harness import run_json, run_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-arch=sm_75 -arch=sm_90", "sm_90 compute_90"),
        ("-arch sm_75 -gencode arch=compute_90,code=sm_90", "sm_75 sm_90 compute_75"),
        ("-code=sm_80 -arch=compute_75 -arch=compute_80 -code=sm_86", "sm_80 sm_86"),
        (
            "-gencode arch=compute_80,code=sm_80 # -gencode arch=compute_90,code=sm_90\n-arch=compute_75",
            "sm_80 compute_75",
        ),
        ('cmake -D CUDA_ARCH_BIN="7.5 8.6" -D CUDA_ARCH_PTX="" ..', "sm_75 sm_86"),
        ("-arch=compute_90a", "compute_90 compute_90a"),
        ("-arch=sm_100f", "sm_100f compute_100 compute_100f"),
        ("-gencode arch=compute_90a,code=compute_90a", "compute_90a"),
        ("Kokkos_ARCH_AMPERE80=OFF Kokkos_ARCH_HOPPER90=ON", "sm_90 compute_90"),
        ("-DKokkos_ARCH_ARMV80=ON -DKokkos_ARCH_ZEN3=ON -DKokkos_ARCH_VOLTA70:BOOL=1", "sm_70 compute_70"),
        ("-DKokkos_ARCH_ADA89=ON -DKokkos_ARCH_ADA89=FALSE -DKokkos_ARCH_VOLTA70=ON", "sm_70 compute_70"),
        ("cmake -DCMAKE_CUDA_ARCHITECTURES=75 -DGGML_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=86-real ..", "sm_86"),
        ("set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real)", "sm_75 sm_80"),
        ('MAX_JOBS=4 TORCH_CUDA_ARCH_LIST="8.0 8.6+PTX" pip install .', "sm_80 sm_86 compute_86"),
        ("-DWITH_CUDA=ON -DCUDA_ARCH_BIN=6.1 -D CUDA_ARCH_BIN=7.5 -DCUDA_ARCH_PTX=", "sm_75"),
        ("--offload-arch=sm_75,sm_80 --no-offload-arch=sm_75 --cuda-include-ptx=all", "sm_80 compute_80"),
    ],
)
def test_list_is_parsed(text, expected):
    assert run_json("flags", f"--targets={text}")["targets"] == expected.split()


def test_cmake_off_selects_the_default_of_nvcc():
    arguments = ("flags", "--targets", "CMAKE_CUDA_ARCHITECTURES=OFF")
    assert run_json(*arguments, "--toolkit", "12.4")["targets"] == ["sm_52", "compute_52"]
    assert run_json(*arguments).error_codes == ["usage"]


@pytest.mark.parametrize("text", ["-gencode arch=compute_90,code=sm_80", "Kokkos_ARCH_AMPERE80=OFF"])
def test_invalid_list_is_refused(text):
    assert run_json("flags", f"--targets={text}").error_codes == ["usage"]


@pytest.mark.parametrize("gpu", ["3.0", "8.8", "10.1", "10.0f", "15.0"])
def test_torch_gets_only_what_it_accepts(gpu):
    result = run_text("flags", "--gpu", gpu, "--for", "torch")
    assert (result.exit_code, result.stdout) == (2, "") and "torch" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "codes"),
    [
        ("--gpu 9.0 --toolkit 13.0 --driver 535", ["driver_too_old"]),
        ("--targets 90 --toolkit 13.0 --driver 535", ["driver_too_old"]),
        ("--gpu 12.0 --driver 535", ["gpu_unsupported_by_driver"]),
        ("--gpu 9.0 --toolkit 12.8 --driver 535", []),
    ],
)
def test_flags_check_the_driver(arguments, codes):
    result = run_json("flags", *arguments.split())
    assert (result.exit_code, result.error_codes) == (len(codes), codes)


def test_driver_limits_the_toolkit_range():
    assert "11.8 to 12.9" in run_text("flags", "--gpu", "9.0", "--driver", "535").stderr
