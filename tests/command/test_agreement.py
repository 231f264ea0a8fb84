"""Seeded properties: the interfaces agree with each other, and the thread count changes nothing."""

import random
import zipfile

import pytest
from support.harness import EMULATOR, H200, make_elf_library, run_json, run_program, write_file

IMAGES = ["sm_75", "sm_86", "sm_90", "sm_90a", "sm_100f", "sm_89+sm_100", "compute_80", "sm_80+compute_80",
          "sm_90+compute_90-size", "sm_90+compute_90-speed", "compute_100", "sm_90-rdc"]  # fmt: skip


def generate_library(rng):
    return make_elf_library(*rng.choices(IMAGES, k=rng.randint(1, 4)))


@pytest.mark.skipif(bool(EMULATOR), reason="needs zstd and LZ4 as shared libraries")
def test_the_gate_the_library_and_the_command_agree(tmp_path, fake_machine):
    fake_machine.add_working_gpus(H200)
    rng = random.Random(9)
    verdicts = set()
    for index in range(30):
        file = write_file(tmp_path / f"lib{index}.so", generate_library(rng))
        command = run_json(file, "--gpu", "9.0", "--driver", "580")
        library = fake_machine.run_program("tests/self_check", f"file={file}")
        gate = run_program("tests/gate", "require", f"FILE={file}", "9.0", "DRIVER=580")
        assert library["verdict"] == command["verdict"]
        assert [row["selected"] for row in library["results"]] == [row["selected"] for row in command["results"]]
        assert (gate.exit_code == 0) == (command["verdict"] in ("runs", "jit"))
        assert gate.exit_code == 0 or f"verdict: {command['verdict']}" in gate.stderr
        verdicts.add(command["verdict"])
    assert verdicts >= {"runs", "jit", "partial", "fails"}


@pytest.mark.parametrize("seed", range(3))
def test_the_job_count_changes_nothing(tmp_path, seed):
    rng = random.Random(seed)
    for index in range(80):
        write_file(tmp_path / f"directory{index % 7}/lib{index}.so", generate_library(rng))
    with zipfile.ZipFile(tmp_path / "package-1.0-py3-none-any.whl", "w") as wheel:
        for index in range(40):
            wheel.writestr(f"package/lib{index}.so", generate_library(rng) + bytes(40_000))
    serial, parallel = (run_json(tmp_path, "--gpu", "8.6,9.0", "--jobs", count) for count in (1, 8))
    assert len(serial["results"]) == 240 and serial.stdout == parallel.stdout
