"""Options, exit statuses and JSON."""

import os
import pty
import re
import subprocess

import pytest
from support.harness import (
    COMMAND,
    DATA,
    ROOT,
    make_elf_library,
    posix_only,
    read_image,
    run_json,
    run_text,
    skip_unless_installed,
    write_file,
)

SAMPLE = ROOT / "examples/sample.fatbin"


@pytest.mark.parametrize(
    ("line", "verdict", "exit_code", "code"),
    [
        ("--gpu 8.9 --targets sm_86", "runs", 0, None),
        ("--gpu sm_90 --targets 86", "jit", 0, "jit_required"),
        ("--gpu 90 --targets 86 --no-jit", "fails", 1, "jit_required"),
        ("--gpu 9.0 --targets 8.6", "fails", 1, "no_kernel_image"),
        ("--gpu 8.7 --targets sm_80", "uncertain", 0, "uncertain_fit"),
        ("--gpu 8.7 --targets sm_80 --strict", "uncertain", 1, "uncertain_fit"),
        ("--gpu 8.9 --targets 75 --toolkit 12.3 --driver 535", "fails", 1, "ptx_too_new"),
        ("--gpu 8.9 --targets 75 --driver 12.2", "jit", 0, "jit_required"),
        ("--gpu 8.6 --toolkit 13.0 --driver 535.183.01", "fails", 1, "driver_too_old"),
        ("--gpu 6.1 --driver 595", "fails", 1, "gpu_unsupported_by_driver"),
        ("--gpu 9.0 --targets compute_80 --env CUDA_DISABLE_PTX_JIT=1", "fails", 1, "jit_disabled"),
        ("--gpu 9.0 --targets sm_90 --env CUDA_FORCE_PTX_JIT=01x", "fails", 1, "no_kernel_image"),
        ("--gpu 9.0 --targets sm_90 --env CUDA_FORCE_PTX_JIT=2", "runs", 0, None),
        ("--gpu 8.6 --gpu 6.1 --targets sm_80", "fails", 1, "no_kernel_image"),
        ("--gpu 8.6,6.1 --targets sm_80 --device 0", "runs", 0, "no_kernel_image"),
        ("--gpu 8.6 --device 1", "fails", 1, "invalid_device"),
        ("--gpu 8.6", "runs", 0, "no_code_checked"),
        ("--os macos", "fails", 1, "unsupported_platform"),
    ],
)
def test_imagined(line, verdict, exit_code, code):
    result = run_json(*line.split())
    assert (result["verdict"], result.exit_code) == (verdict, exit_code), result
    assert code is None or code in result.get_codes()


def test_json_has_the_promised_keys():
    result = run_json("check", SAMPLE, "--gpu", "RTX 4090", "--gpu", "a100")
    assert result["schema"] == 1
    rows = [[row[key] for key in ("file", "device", "gpu", "verdict", "selected")] for row in result["results"]]
    assert rows == [[str(SAMPLE), 0, "8.9", "runs", "sm_89"], [str(SAMPLE), 1, "8.0", "fails", None]]
    assert result.get_finding("no_kernel_image")["cuda_error"] == 209
    assert "-gencode arch=compute_80,code=sm_80" in result.get_finding_text("no_kernel_image")


def test_an_imagined_machine_ignores_the_environment():
    assert run_json("--gpu", "8.6", env={"CUDA_VISIBLE_DEVICES": "-1"}).exit_code == 0


@pytest.mark.parametrize(
    "line",
    [
        "--bogus", "--gpu", "--gpu banana", "--gpu titan", "--gpu 8.6 --driver x", "--gpu 8.6 --os beos", "list",
        "--targets sm_x", "--env X", "--device -1", "--jobs 0", "--toolkit 12.x", "diff one", "explain", "explain what",
        "launch --grid 1,2,3,4", "launch --block -1", "launch --block 1,024", "launch --shared 1e99", "flags --for make",
        "flags --for kokkos --gpu 7.5 --gpu 8.6", "--gpu 8.6 --machine x",
    ],
)  # fmt: skip
def test_usage_error(line):
    result = run_text("--json", *line.split())
    assert (result.exit_code, result.error_codes) == (2, ["usage"])


@pytest.mark.parametrize("command", ["check --gpu 9.0", "list", "coverage", "explain 209 --gpu 9.0"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not an executable"),
        (read_image("sm_90")[:900], "truncated"),
        (make_elf_library("sm_90")[:-9], "truncated"),
    ],
    ids=["empty", "foreign", "fatbin", "elf"],
)
def test_unreadable_input_is_named_and_sets_exit_code_2(tmp_path, command, content, cause):
    result = run_json(*command.split(), write_file(tmp_path / "bad.so", content), SAMPLE)
    assert result.exit_code == 2
    assert "bad.so" in result.get_finding_text("unreadable_input") and cause in result.get_finding_text(
        "unreadable_input"
    )


def test_list_orders_targets(tmp_path):
    file = write_file(
        tmp_path / "näme 日本.so", make_elf_library("sm_80+lto_80", "sm_90a+compute_90", "sm_100f", "compute_75")
    )
    [listed] = run_json("list", file)["files"]
    assert listed["path"] == str(file)
    assert listed["targets"] == ["sm_80", "sm_90a", "sm_100f", "compute_75", "compute_90", "lto_80"]
    assert (listed["ptx_version"], listed["runtime"]) == ("9.0", "13.0")


def test_compression_needs_a_driver_that_knows_it():
    result = run_json(DATA / "images/cuda13.0-sm_90+compute_90-size.fatbin", "--gpu", "9.0", "--driver", "535")
    assert result.error_codes == ["compression_unsupported"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("--grid 8,8 --block 32x32", None),
        ("--grid 0", "launch_empty"),
        ("--block 1,1,65", "launch_block_too_large"),
        ("--grid 1,65536", "launch_grid_too_large"),
        ("--shared 49153", "launch_shared_memory"),
        ("--shared 64K --opt-in 65536", None),
        ("--block 1024 --registers 72 --max-threads 896", "launch_registers"),
        ("--block 256 --max-threads 128", "launch_block_too_large"),
        ("--grid 16 --cluster 16", "launch_cluster"),
        ("--grid 16 --cluster 16 --nonportable-cluster", None),
        ("--grid 265 --block 1024 --cooperative --multiprocessors 132", "launch_cooperative_too_large"),
    ],
)
def test_launch(line, code):
    result = run_json("launch", "--gpu", "9.0", *line.split())
    assert (result.exit_code, result.error_codes) == ((1, [code]) if code else (0, []))


def test_coverage_and_diff(tmp_path):
    old = write_file(tmp_path / "old.so", make_elf_library("cuda12.0-sm_90+compute_90-compressed"))
    new = write_file(tmp_path / "[new].so", make_elf_library("sm_80+compute_80"))
    [file] = run_json("coverage", new)["files"]
    cells = {cell["gpu"]: (cell["verdict"], cell["least_driver"]) for cell in file["gpus"]}
    assert [cells[gpu] for gpu in ("7.5", "8.6", "9.0")] == [("fails", None), ("runs", "580"), ("jit", "580")]
    assert sum(item["percent"] for item in file["targets"]) == 100
    markdown = run_text("coverage", "--markdown", new).stdout
    assert "| 8.6 Ampere | native sm_80, driver 580 |" in markdown and "[new]" not in markdown

    result = run_json("diff", old, new)
    assert result.exit_code == 1 and "8.6" in result["gained"]
    assert "was 525" in result.get_finding_text("coverage_lost") and "9.0: native before, now JIT" in result.stdout
    assert "8.6" in run_json("diff", new, old)["lost"]
    assert run_text("diff", new, new).exit_code == 0


def test_flags():
    gpus = ("--gpu", "T4", "--gpu", "8.0", "--gpu", "8.9")
    assert run_text("flags", *gpus, "--for", "torch").stdout == "7.5;8.0;8.9+PTX\n"
    minimal = run_text("flags", *gpus, "--for", "cmake", "--minimal")
    assert minimal.stdout == "75-real;80-real\n" and "fp8" in minimal.stderr
    assert run_json("flags", "--gpu", "6.1", "--toolkit", "13.0").error_codes == ["toolkit_cannot_build"]
    assert run_text("flags", "--targets", "8.6+PTX", "--for", "xla").stdout == "compute_86\n"


def test_help_shows_every_command():
    commands = re.findall(r"^  ([a-z]+)  ", run_text("--help").stdout, re.MULTILINE)
    sources = (ROOT / "tools/cudafit/commands").glob("*.cpp")
    assert sorted(commands) == sorted(source.stem for source in sources)
    for command in commands:
        assert "Examples:" in run_text(command, "--help").stdout


@posix_only
def test_color_only_on_a_terminal():
    skip_unless_installed(native=True)
    assert "\033" not in run_text("--gpu", "8.6").stdout
    reader, writer = pty.openpty()
    subprocess.run([COMMAND, "--gpu", "8.6"], stdout=writer, env={"TERM": "xterm"}, check=True)
    assert b"\033[" in os.read(reader, 4096)


def test_a_small_library_of_nvidia_does_not_make_the_whole_jit(tmp_path):
    write_file(tmp_path / "libtorch_cuda.so", make_elf_library(*["sm_90"] * 12))
    helper = write_file(tmp_path / "libcufile.so.0", make_elf_library("compute_80"))
    result = run_json(tmp_path, "--gpu", "9.0")
    assert result["verdict"] == "runs" and "jit_required" in result.get_codes("note")
    assert run_json(tmp_path, "--gpu", "9.0", "--no-jit").exit_code == 0
    helper.rename(tmp_path / "libother.so")
    assert run_json(tmp_path, "--gpu", "9.0")["verdict"] == "jit"


def test_the_driver_that_a_file_needs():
    assert "driver_needed" not in run_json(SAMPLE, "--gpu", "8.6").get_codes()
    assert "driver 580" in run_json(SAMPLE, "--gpu", "8.9").get_finding_text("driver_needed")
    assert "(CUDA 12.4)" in run_json("--targets", "80", "--toolkit", "12.4", "--gpu", "9.0").get_finding_text(
        "driver_needed"
    )


def test_a_gpu_whose_last_driver_is_too_old_gets_a_warning():
    result = run_json("--targets", "53", "--toolkit", "12.6", "--gpu", "Jetson Nano")
    assert result.get_codes("warning") == ["driver_needed"] and "end at CUDA 10.2" in result.get_finding_text(
        "driver_needed"
    )


def test_driver_fixes_agree():
    result = run_json("--targets", "75", "--toolkit", "13.0", "--gpu", "12.0", "--driver", "535")
    assert all("580" in result.get_finding_text(code) for code in result.error_codes) and len(result.error_codes) == 3


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("--targets 61 --toolkit 13.0", "toolkit_cannot_build"),
        ("--targets 100f --toolkit 12.8", "toolkit_cannot_build"),
        ("--targets sm_86a", "usage"),
        ("--targets 90a --for opencv", "usage"),
        ("--targets lto_80 --for cmake", "usage"),
    ],
)
def test_invalid_target_lists(line, code):
    assert run_json("flags", *line.split()).error_codes == [code]


def test_losing_future_gpus_is_a_loss(tmp_path):
    old = write_file(tmp_path / "old", read_image("compute_120"))
    result = run_json("diff", old, write_file(tmp_path / "new", read_image("sm_120f")))
    assert result.exit_code == 1 and "future GPUs: lost" in result.stdout


def test_units_for_other_gpus_are_not_reported_for_an_old_driver(tmp_path):
    file = write_file(tmp_path / "lib.so", make_elf_library("compute_75+compute_80+compute_89", "sm_100"))
    assert "no_kernel_image" not in run_json(file, "--gpu", "9.0", "--driver", "535").error_codes
