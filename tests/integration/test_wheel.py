"""The wheel that pip builds from a git URL, in a fresh environment outside the checkout."""

import os
import sys
import zipfile

import pytest
from support.compilers import exhaustive, read_list_variable
from support.harness import ROOT, make_elf_library, run_program, run_tool

pytestmark = exhaustive


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, repository):
    directory = tmp_path_factory.mktemp("wheel")
    run_tool(sys.executable, "-m", "venv", directory / "venv")
    # CUDAFIT_WHEEL_CXX selects the oldest compiler that is supported.
    env = os.environ | {"CXX": os.environ.get("CUDAFIT_WHEEL_CXX", "g++")}
    settings = ["--config-settings=cmake.build-type=None", "--config-settings=cmake.define.CUDAFIT_WERROR=ON"]
    run_tool(directory / "venv/bin/pip", "wheel", *settings, f"git+file://{repository}", "-w", directory, env=env)
    return next(directory.glob("*.whl"))


def test_one_wheel_serves_every_python_and_has_no_dependency(wheel):
    assert "-py3-none-linux_" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read(next(name for name in archive.namelist() if name.endswith("/METADATA"))).decode()
        assert "cudafit/py.typed" in archive.namelist()
    assert [line for line in metadata.splitlines() if line.startswith("Requires-Dist") and "extra ==" not in line] == []


@pytest.mark.parametrize("python", [sys.executable, *read_list_variable("CUDAFIT_OTHER_PYTHON")])
def test_the_command_and_the_module_judge_a_wheel(tmp_path, wheel, python):
    run_tool(python, "-m", "venv", tmp_path / "venv")
    run_tool(tmp_path / "venv/bin/pip", "install", "--no-index", wheel)
    with zipfile.ZipFile(tmp_path / "kernels.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("kernels/ops.so", make_elf_library("sm_80"))

    arguments = ["kernels.whl", "--gpu", "9.0", "--json"]
    interpreter = tmp_path / "venv/bin/python"
    code = "import cudafit; print(end=cudafit.check('kernels.whl', gpus=['9.0']).to_json())"
    command = run_program(tmp_path / "venv/bin/cudafit", *arguments, cwd=tmp_path)
    assert (command.exit_code, command.error_codes) == (1, ["no_kernel_image"])
    assert run_program(interpreter, "-c", code, cwd=tmp_path).stdout == command.stdout
    module = run_program(interpreter, "-m", "cudafit", *arguments, cwd=tmp_path)
    assert (module.exit_code, module.stdout) == (1, command.stdout)


def test_a_build_without_libarchive_fails_with_the_reason(tmp_path):
    settings = [
        "-DCUDAFIT_BUILD_TESTS=OFF",
        f"-DCMAKE_FIND_ROOT_PATH={tmp_path}",
        "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
    ]
    process = run_tool("cmake", "-S", ROOT, "-B", tmp_path, *settings, check=False)
    assert process.returncode != 0 and "libarchive-dev" in process.stderr
