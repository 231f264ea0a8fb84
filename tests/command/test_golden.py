"""The exact text and JSON of every finding code.

The first line of tests/golden/CODE.txt is a command, and the rest is its output. CODE.json is its output with --json.
To add a case, write that first line. `pytest tests/command/test_golden.py --update-golden` records all outputs.
"""

import shlex

import pytest
from support.harness import (
    DATA,
    ROOT,
    make_elf_library,
    posix_only,
    read_finding_codes,
    read_image,
    run_json,
    run_text,
    write_file,
)

CASES = sorted((ROOT / "tests/golden").glob("*.txt"))
X86_64 = 62


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """The working directory of the commands, which is also their conda environment."""

    def make_library(*images):
        return make_elf_library(*images, cpu=X86_64)

    site = "lib/python3.12/site-packages"
    files = {
        "sm_80.so": make_library("sm_80+compute_80"),
        "sm_86.so": make_library("sm_86"),
        "partial.so": make_library("sm_90", "sm_80"),
        "cpu_only.so": make_library().replace(b".nv_fatbin", b".rodata\0\0\0"),
        "truncated.so": make_library("sm_90")[:-9],
        "libspecialized.so": make_library("sm_89+sm_100", "sm_90a"),
        "libself_loaded.so": make_library("sm_90").replace(b".nv_fatbin", b".rodata\0\0\0"),
        "kernels.cubin": (DATA / "kernels/kernels-cuda13.0.cubin").read_bytes(),
        "stub.ptx": ".version 8.0\n.target sm_80\n.entry _Z5scalePf(.param .u64 data) { trap; }",
        "nodes/gpu1.csv": "name, compute_cap, driver_version\nNVIDIA H100, 9.0, 550.90.07\n",
        "nodes/gpu2.csv": "name, compute_cap, driver_version\nTesla T4, 7.5, 550.90.07\n",
        "zstd.fatbin": read_image("sm_90+compute_90-size"),
        "variants/libk_cuda120.so": make_library("cuda12.0-sm_70"),
        "variants/libk_cuda130.so": make_library("sm_90"),
        f"{site}/cv2/cv2.so": make_library("sm_90"),
        f"{site}/opencv_python-4.10.dist-info/RECORD": "cv2/__init__.py,,\ncv2/cv2.so,,\n",
        "conda-meta/py-opencv-4.4.0-py38_0.json": "{}",
        f"{site}/cv2/__init__.py": "",
        f"{site}/opencv_python-4.10.dist-info/METADATA": "Name: opencv-python\n",
    }
    directory = tmp_path_factory.mktemp("golden")
    for name, content in files.items():
        write_file(directory / name, content)
    (directory / "machines").symlink_to(DATA / "machines")
    return directory


@posix_only
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_output_matches_the_recording(case, input_directory, pytestconfig):
    command_line = case.read_text().partition("\n")[0]
    arguments = shlex.split(command_line.removeprefix("$ cudafit"))
    options = {"cwd": input_directory, "env": {"CONDA_PREFIX": input_directory}}
    text_result, json_result = run_text(*arguments, **options), run_json(*arguments, **options)
    assert case.stem.partition("-")[0] in json_result.get_codes(), json_result
    assert text_result.exit_code == json_result.exit_code

    text = f"{command_line}\n{text_result.stdout}{text_result.stderr}[exit code {text_result.exit_code}]\n"
    for path, output in ((case, text), (case.with_suffix(".json"), json_result.stdout)):
        output = output.replace(f"{input_directory}/", "")
        if pytestconfig.getoption("--update-golden"):
            path.write_text(output)
        assert output == path.read_text(), "if the change is intended, run pytest with --update-golden"


def test_every_code_has_a_case():
    assert {case.stem.partition("-")[0] for case in CASES} == read_finding_codes()
