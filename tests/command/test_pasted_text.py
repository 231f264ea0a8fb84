"""Pasted machine descriptions with line prefixes, surrounding text, several hosts and failures."""

import itertools

import pytest
from support.harness import DATA, run_json

FORMS = {name: (DATA / "host" / name).read_text() for name in
         ("nvidia-smi.txt", "nvidia-smi-q.txt", "nvidia-smi.csv", "nvidia-smi-L.txt")} | {
    "headerless": "TITAN V, 580.65.06\nNVIDIA H100, 580.65.06\n",
    "vllm": """OS                           : Ubuntu 22.04 (x86_64)
PyTorch version              : 2.7.0+cu126
GPU models and configuration : GPU 0: NVIDIA GeForce RTX 4090
Nvidia driver version        : 535.183.01
""",
    "snapshot": (DATA / "snapshots/1-two-gpus.json").read_text(),
}  # fmt: skip
PREFIXES = [
    "2027-01-04T22:33:38.1234567Z ",
    "[2027-01-04 22:33:38] ",
    "Jan 04 22:33:38 box job[12]: ",
    " 0: ",
    "node1: ",
    "\033[36mweb-1  |\033[0m ",
    "#12 0.345 ",
    "> ",
    "\t",
    "build\tRun tests\t2027-01-04T22:33:38.1234567Z ",
    "(Worker pid=7) INFO 01-04 22:33:38 [env.py:12] ",
]
PROSE = [
    "CUDA version: 11.8\nDriver Version: 470.57.02\nCUDA Version : 11.4",
    "OS: Windows 11\nPyTorch version: 2.0\nNvidia driver version: 470.57.02",
    "On my laptop C:\\work it works, with\nNVIDIA GeForce GTX 1060\nGPU 3: GTX 1080",
    'my config: {"batch": 4}',
    "Thanks, that is 2 GPUs, I think",
    'Last week I got "Driver/library version mismatch", and rebooted.',
    "| 0 | exclusive process | Enabled |",
]


def read_machine(paste):
    result = run_json("machine", "--machine", "-", stdin=paste.encode())
    assert result.exit_code == 0, result
    return result


def check_paste(paste, *arguments):
    return run_json(*arguments, "--machine", "-", stdin=paste.encode())


def make_table(driver, cuda, name):
    return (
        f"| NVIDIA-SMI {driver}   Driver Version: {driver}   CUDA Version: {cuda} |\n"
        f"|   0  {name}   On  |   00000000:01:00.0 Off |  0 |\n"
    )


def add_prefix(prefix, text):
    return [f"{prefix}{line}\n" for line in text.splitlines()]


@pytest.mark.parametrize("form", FORMS)
def test_line_prefixes_change_nothing(form):
    expected = read_machine(FORMS[form])
    assert expected["gpus"] and all(gpu["capability"] for gpu in expected["gpus"])
    for prefix in PREFIXES:
        assert read_machine("".join(add_prefix(prefix, FORMS[form]))).stdout == expected.stdout, prefix


@pytest.mark.parametrize("form", FORMS)
def test_surrounding_text_changes_nothing(form):
    expected = read_machine(FORMS[form]).stdout
    for prose in PROSE:
        assert read_machine(f"{prose}\n\n{FORMS[form]}\n{prose}\n").stdout == expected, prose


def test_padded_collect_env():
    result = read_machine(FORMS["vllm"].replace(": GPU 0: NVIDIA GeForce RTX 4090", ":\nGPU 0: T4\nGPU 1: NVIDIA H100"))
    assert [gpu["capability"] for gpu in result["gpus"]] == ["7.5", "9.0"]
    assert (result["driver"]["release"], result["os"]) == ("535.183.01", "linux")


def test_working_cuda_without_nvidia_smi_is_an_unknown_gpu():
    paste = "PyTorch version: 1.7.1\nIs CUDA available: True\nGPU models and configuration: Could not collect\n"
    assert check_paste(paste, "--targets", "sm_75")["verdict"] == "uncertain"


def test_name_without_a_model_number_has_no_candidates():
    assert "can be" not in check_paste(make_table("550.54.14", "12.4", "NVIDIA GeForce ..."), "--targets", "86").stdout


OLD_HOST, NEW_HOST = make_table("470.57.02", "11.4", "Tesla V100"), make_table("550.54.14", "12.4", "NVIDIA H100")


@pytest.mark.parametrize(
    "paste",
    [
        OLD_HOST + NEW_HOST,
        "".join(itertools.chain(*zip(add_prefix("0: ", OLD_HOST), add_prefix("1: ", NEW_HOST), strict=False))),
        "Tesla V100, 470.57.02\nNVIDIA H100, 550.54.14\n",
    ],
    ids=["consecutive", "interleaved", "csv"],
)
def test_each_host_is_checked_with_its_own_driver(paste):
    assert [gpu["name"] for gpu in read_machine(paste)["gpus"]] == ["Tesla V100", "NVIDIA H100"]
    assert "V100" in check_paste(paste, "--targets", "sm_90").get_finding_text("no_kernel_image")
    assert check_paste(paste, "--targets", "sm_70,compute_80", "--toolkit", "11.8")["verdict"] == "jit"
    result = check_paste(paste, "--targets", "sm_70,sm_90", "--toolkit", "12.4")
    assert result.error_codes.count("driver_too_old") == 1 and "470" in result.get_finding_text("driver_too_old")


def test_row_with_an_unknown_name_is_a_gpu():
    assert len(read_machine("Tesla T4, 580.65.06\nMatrox D2450, 580.65.06")["gpus"]) == 2


def test_repeated_output_is_one_host():
    assert len(read_machine(NEW_HOST * 3)["gpus"]) == 1


@pytest.mark.parametrize("gpu", ["gpu 0000:02:00.0", "GPU0000:02:00.0", "GPU1: 0000:02:00.0"])
def test_lost_gpu_fails(gpu):
    result = check_paste(
        f"GPU 0: Tesla T4 (UUID: GPU-1)\nUnable to determine the device handle for {gpu}: Unknown Error"
    )
    assert result.exit_code == 1 and "0000:02:00.0" in result.get_finding_text("start_failed")


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("Unknown Error", "container_without_gpu"),
        ("GPU access blocked by the operating system", "device_permission"),
        ("Driver Not Loaded", "no_driver"),
        ("Function Not Found", "start_failed"),
    ],
)
def test_nvml_error(message, code):
    failure = f"Failed to initialize NVML: {message}\n"
    assert check_paste(failure).error_codes == [code]
    assert check_paste(failure + NEW_HOST).error_codes == []
