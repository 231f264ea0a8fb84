"""The live and passive paths, against the fake driver."""

import pytest
from support.harness import (
    ELF_MACHINE,
    H200,
    RTX3090,
    WINDOWS,
    make_dll,
    make_elf_library,
    make_native_library,
    posix_only,
    read_image,
    run_json,
    run_tool,
    skip_unless_installed,
    write_file,
)


def test_one_gpu(fake_machine, tmp_path):
    fake_machine.add_working_gpus(H200)
    assert fake_machine.run_json(write_file(tmp_path / "good", make_native_library("sm_90")))["verdict"] == "runs"
    assert "NVIDIA H200" in fake_machine.run_json(
        write_file(tmp_path / "bad", make_native_library("sm_80"))
    ).get_finding_text("no_kernel_image")


def test_the_driver_overrides_the_pci_id(fake_machine, tmp_path):
    fake_machine.add_working_gpus(RTX3090 | {"pci": H200["pci"]})
    result = fake_machine.run_json(
        write_file(tmp_path / "app", make_native_library("cuda13.0-sm_90", "cuda13.0-sm_86"))
    )
    assert result["results"][0]["gpu"] == "8.6" and "sm_90, no PTX, with" in result.get_finding_text("no_kernel_image")


def test_no_gpu_still_says_what_the_file_fits(fake_machine, tmp_path):
    fake_machine.add_driver([], "580.178.04")
    result = fake_machine.run_json(write_file(tmp_path / "app", make_native_library("sm_86")))
    assert result.error_codes == ["no_gpu"]
    assert "8.6, 8.9" in result.get_finding_text("coverage") and "580" in result.get_finding_text("coverage")


def test_device_0_or_the_current_context_decides(fake_machine, tmp_path):
    step = f"file={write_file(tmp_path / 'plugin', read_image('sm_90'))}"
    fake_machine.add_working_gpus(H200, RTX3090)
    result = fake_machine.run_program("tests/self_check", step)
    assert (result.exit_code, result.get_codes("warning"), result["usable_devices"]) == (0, ["no_kernel_image"], [0])
    assert fake_machine.run_program("tests/self_check", step, "all").exit_code == 1
    assert fake_machine.run_program("tests/self_check", step, "device=1").exit_code == 1
    fake_machine.env["FAKE_DRIVER"] += ",current=1"
    assert fake_machine.run_program("tests/self_check", step).exit_code == 1


def test_a_healthy_check_makes_no_slow_call(fake_machine):
    assert fake_machine.add_working_gpus(H200).run_program("tests/self_check").exit_code == 0
    assert fake_machine.read_call_log() == ["cuInit"]


def test_passive_never_starts_cuda(fake_machine):
    result = fake_machine.add_working_gpus(H200).run_json("--passive", "--targets", "sm_80")
    assert result.error_codes == ["no_kernel_image"] and "not_verified" in result.get_codes()
    assert fake_machine.read_call_log() == (["nvmlInit"] if WINDOWS else [])


@posix_only
def test_passive_asks_nvml_for_a_gpu_that_the_table_lacks(fake_machine):
    result = fake_machine.add_working_gpus({"name": "Next", "cc": 150, "pci": 0x7777}).run_json(
        "--passive", "--targets", "90"
    )
    assert (result["verdict"], fake_machine.read_call_log()) == ("jit", ["nvmlInit"])


@posix_only
@pytest.mark.skipif(ELF_MACHINE == 183, reason="qemu does not show the kernel's flags of a process")
def test_fork(fake_machine):
    fake_machine.add_working_gpus(H200)
    assert fake_machine.run_program("tests/self_check", "passive", "init", "fork").exit_code == 0
    assert "fork" in fake_machine.run_program("tests/self_check", "init", "fork")["findings"][0]["message"]


@pytest.mark.parametrize(
    ("gpu", "exit_code", "severity"),
    [({"20": 3}, 0, "note"), ({"20": 3, "held": 1}, 1, "error"), ({"20": 2}, 1, "error")],
)
def test_compute_mode(fake_machine, gpu, exit_code, severity):
    result = fake_machine.add_working_gpus(H200 | gpu).run_json()
    assert (result.exit_code, result.get_codes(severity)[0]) == (exit_code, "device_busy")


def test_watchdog_is_a_note(fake_machine):
    result = fake_machine.add_working_gpus(RTX3090 | {"17": 1}).run_json()
    assert result.exit_code == 0 and ("TdrDelay" if WINDOWS else "xorg.conf") in result.get_finding_text("watchdog")


def test_hidden_gpu_is_shown_with_the_value_that_works(fake_machine):
    fake_machine.add_working_gpus(RTX3090 | {"hidden": 1}).env["CUDA_VISIBLE_DEVICES"] = "1"
    text = fake_machine.run_json().get_finding_text("devices_hidden")
    assert "RTX 3090" in text and f"{'set' if WINDOWS else 'export'} CUDA_VISIBLE_DEVICES=0" in text


def test_mig_without_an_instance(fake_machine):
    assert fake_machine.add_working_gpus(H200 | {"mig": 0, "hidden": 1}).run_json().error_codes == [
        "mig_without_instance"
    ]


@posix_only
def test_mismatched_jit_library(fake_machine):
    fake_machine.add_working_gpus(H200, release="595.45.04", cuda=13020, jit="580.178.04")
    assert fake_machine.run_json("--targets", "compute_80").error_codes == ["jit_compiler_mismatch"]
    assert fake_machine.run_json("--targets", "sm_90").exit_code == 0


@posix_only
def test_slurm_login_node(fake_machine):
    fake_machine.write_file("etc/slurm/slurm.conf")
    result = fake_machine.run_json("--targets", "75", "--toolkit", "13.0")
    assert "--gpu a100" in result.get_finding_text("no_gpu") and "no_driver" not in result.get_codes()
    assert "-arch=native" in result.get_finding_text("default_target")


@posix_only
def test_jetson_is_known_by_its_device_tree(fake_machine):
    fake_machine.write_file("etc/nv_tegra_release", "# R32 (release), REVISION: 5.1")
    fake_machine.write_file("proc/device-tree/compatible", "nvidia,p3449\0nvidia,tegra210\0")
    fake_machine.add_driver([], "1.1", cuda=10020, nvml=False)
    result = fake_machine.run_json("--passive", "--targets", "53", "--toolkit", "11.4")
    assert result["results"][0]["gpu"] == "5.3" and "no driver update helps" in result.get_finding_text(
        "driver_too_old"
    )


def test_a_file_for_another_system_is_not_judged_as_if_it_loaded(fake_machine, tmp_path):
    fake_machine.add_working_gpus(H200)
    for content in ((make_elf_library if WINDOWS else make_dll)("sm_90"), make_elf_library("sm_90", cpu=21)):
        file = write_file(tmp_path / "foreign", content)
        assert fake_machine.run_json(file).error_codes == ["unsupported_platform"]
        assert run_json(file, "--gpu", "9.0").exit_code == 0


def test_examples(fake_machine):
    fake_machine.add_working_gpus({"name": "T4", "cc": 75, "mib": 99999}, RTX3090, H200 | {"mib": 81000})
    assert "using GPU 2, NVIDIA H200" in fake_machine.run_program("examples/choose_gpu").stdout
    assert "8.6, Ampere" in fake_machine.run_program("examples/device_query").stdout


@pytest.mark.skipif(not WINDOWS, reason="needs the Windows build")
def test_windows_modules_and_tdr(fake_machine, tmp_path):
    source = write_file(
        tmp_path / "k.s", f'.section .nv_fatb,"dr"\n.incbin "{write_file(tmp_path / "k", read_image("sm_80"))}"\n'
    )
    run_tool("x86_64-w64-mingw32-gcc-posix", "-shared", source, "-o", tmp_path / "kernels.dll")
    fake_machine.add_working_gpus(RTX3090 | {"17": 1}, H200)
    assert "kernels.dll" in fake_machine.run_program(
        "tests/self_check", f"load={tmp_path / 'kernels.dll'}", "all"
    ).get_finding_text("no_kernel_image")
    key = r"HKLM\System\CurrentControlSet\Control\GraphicsDrivers"
    run_tool("wine", "reg", "add", key, "/v", "TdrDelay", "/t", "REG_DWORD", "/d", "17", "/f")
    result = fake_machine.run_json()
    run_tool("wine", "reg", "delete", key, "/v", "TdrDelay", "/f")
    assert "17 seconds" in result.get_finding_text("watchdog")


@posix_only
def test_a_loaded_library_is_judged_even_after_its_file_was_replaced(fake_machine, tmp_path):
    skip_unless_installed("gcc", native=True)
    for name in ("sm_80", "sm_90"):
        wrapper = '.section .nvFatBinSegment,"aw"\n.long 0x466243b1, 1\n.quad code, 0\n'
        source = f'.section .nv_fatbin,"a"\n.balign 8\ncode: .incbin "{write_file(tmp_path / name, read_image(name))}"\n{wrapper}'
        run_tool(
            "gcc", "-shared", "-Wl,-z,noexecstack", write_file(tmp_path / "k.s", source), "-o", tmp_path / f"{name}.so"
        )
    steps = (f"load={tmp_path}/sm_80.so", f"rename={tmp_path}/sm_90.so,{tmp_path}/sm_80.so")
    assert fake_machine.add_working_gpus(H200).run_program("tests/self_check", *steps).error_codes == [
        "no_kernel_image"
    ]
