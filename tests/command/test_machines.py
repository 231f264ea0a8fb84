"""Someone else's machine: snapshots and pasted text."""

import json

import pytest
from support.harness import DATA, H200, RTX3090, run_json, run_text

FORMS = ["nvidia-smi.txt", "nvidia-smi-q.txt", "nvidia-smi.csv", "nvidia-smi-L.txt"]
PASTE_ENCODERS = {
    "clean": str.encode,
    "crlf": lambda paste: paste.replace("\n", "\r\n\r\n").encode(),
    "powershell": lambda paste: paste.encode("utf-16"),
    "bom": lambda paste: paste.encode("utf-8-sig"),
    "prompt": lambda paste: f"```\nme@box:~$ nvidia-smi\n{paste}me@box:~$ \n```".encode(),
    "indented": lambda paste: "".join(f"    {line}\n" for line in paste.splitlines()).encode(),
    "no-break": lambda paste: paste.replace(" ", "\u00a0").encode(),
}
OLD_TABLE = """
| NVIDIA-SMI 441.22       Driver Version: 441.22       CUDA Version: 10.2     |
| GPU  Name            TCC/WDDM | Bus-Id        Disp.A | Volatile Uncorr. ECC |
|===============================+======================+======================|
|   0  GeForce GTX 108... WDDM  | 00000000:01:00.0  On |                  N/A |
| 23%   35C    P8    10W / 250W |     37MiB / 11264MiB |      0%      Default |
|   1  Tesla K40m          TCC  | 0000:02:00.0     Off |                    0 |
| N/A   30C    P0    62W / 235W |     74MiB / 11439MiB |      0%   E. Process |
| Processes:                                                       GPU Memory |
|    1      4242      C   python                                        63MiB |
"""
COLLECT_ENV = """PyTorch version: 2.1.0+{}
CUDA used to build PyTorch: {}
OS: Ubuntu 22.04.3 LTS (x86_64)
CUDA runtime version: 11.5.119
GPU models and configuration:
GPU 0: NVIDIA GeForce RTX 3090
GPU 1: NVIDIA RTX A6000

Nvidia driver version: 535.104.05
Model name: AMD EPYC 7543, 32 cores
"""


def run_with_machine(paste, *arguments):
    return run_json(
        *(arguments or ["machine"]), "--machine", "-", stdin=paste if isinstance(paste, bytes) else paste.encode()
    )


def get_capabilities(result):
    return [gpu["capability"] for gpu in result["gpus"]]


@pytest.mark.parametrize("saved", PASTE_ENCODERS)
@pytest.mark.parametrize("form", FORMS)
def test_recorded_nvidia_smi(form, saved):
    result = run_with_machine(PASTE_ENCODERS[saved]((DATA / "host" / form).read_text()))
    assert [(gpu["name"], gpu["capability"]) for gpu in result["gpus"]] == [("NVIDIA H200", "9.0")]
    assert result["driver"]["release"] == (None if "-L" in form else "580.178.04")


def test_several_forms_describe_one_machine():
    assert get_capabilities(run_with_machine("".join((DATA / "host" / form).read_text() for form in FORMS))) == ["9.0"]


@pytest.mark.parametrize(
    "paste",
    [
        "Tesla T4, 7.5, 535.54.03",
        '"Name";"Compute_Cap";"Driver_Version"\n"Tesla T4";"7,5";"535.54.03"',
        "driver_version\tname\n535.54.03\tTesla T4",
    ],
)
def test_csv(paste):
    assert (get_capabilities(run_with_machine(paste)), run_with_machine(paste)["driver"]["cuda"]) == (["7.5"], "12.2")


def test_old_table():
    result = run_with_machine(OLD_TABLE)
    assert (get_capabilities(result), result["os"], result["driver"]["cuda"]) == (["6.1", "3.5"], "windows", "10.2")
    assert run_with_machine(OLD_TABLE, "check").error_codes == ["device_busy"]


def test_collect_env():
    result = run_with_machine(COLLECT_ENV.format("cu121", "12.1"))
    assert (get_capabilities(result), result["driver"]["cuda"]) == (["8.6", "8.6"], "12.2")
    assert "CPU-only" in run_with_machine(COLLECT_ENV.format("cpu", "None"), "check").get_finding_text("no_device_code")


def test_a_name_that_is_ambiguous_or_cut_off_is_not_guessed():
    result = run_with_machine("GPU 0: TITAN X (UUID: GPU-1)", "--targets", "sm_61")
    assert result["verdict"] == "uncertain" and "5.2 or 6.1" in result.stdout
    assert get_capabilities(run_with_machine(OLD_TABLE.replace("GeForce GTX 108...", "NVIDIA GeForce ..."))) == [
        None,
        "3.5",
    ]


@pytest.mark.parametrize(
    ("paste", "code"),
    [
        ("Failed to initialize NVML: Driver/library version mismatch", "driver_mismatch"),
        ("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", "no_driver"),
    ],
)
def test_nvidia_smi_failures(paste, code):
    assert run_with_machine(paste, "check").error_codes == [code]


def test_a_snapshot_is_whole_and_anonymous(fake_machine):
    fake_machine.add_working_gpus(H200, RTX3090 | {"17": 1}).env |= {"CUDA_MODULE_LOADING": "LAZY", "SECRET": "hunter2"}
    snapshot = fake_machine.run_json("machine").stdout
    assert "hunter2" not in snapshot and str(fake_machine.root) not in snapshot and "LAZY" in snapshot
    assert run_with_machine(f"$ cudafit machine --json\n{snapshot}$ ".encode("utf-16")).stdout == snapshot
    line = ("--targets", "sm_86", "--device", "all")
    assert run_with_machine(snapshot, *line)["results"] == fake_machine.run_json(*line)["results"]
    assert (
        run_with_machine(
            snapshot, "--targets", "sm_86", "--env", "CUDA_DEVICE_ORDER=PCI_BUS_ID", "--env", "CUDA_VISIBLE_DEVICES=1"
        ).exit_code
        == 0
    )
    assert run_with_machine(snapshot, "--toolkit", "13.0", "--driver", "535").error_codes == ["driver_too_old"]
    assert len(json.loads(snapshot)["gpus"]) == 2
    assert "RTX 3090, CUDA device 1" in run_text("machine", "--machine", "-", stdin=snapshot.encode()).stdout


@pytest.mark.parametrize("stored", sorted((DATA / "snapshots").glob("*.json")), ids=lambda path: path.name)
def test_released_snapshots_open_whole(stored):
    def is_superset(new, old):
        if isinstance(old, dict):
            return all(is_superset(new[key], value) for key, value in old.items())
        return len(new) == len(old) and all(map(is_superset, new, old)) if isinstance(old, list) else new == old

    assert is_superset(json.loads(run_with_machine(stored.read_bytes()).stdout), json.loads(stored.read_text()))


@pytest.mark.parametrize(
    ("paste", "cause"),
    [
        ("", "empty"),
        ("hello", "not a snapshot"),
        ('{"snapshot": 1, "gpus": [', "not valid JSON"),
        ('{"a": 1}', "not what cudafit"),
        ('{"snapshot": 2, "gpus": []}', "newer cudafit"),
        ('{"snapshot": 1, "gpus": [{"capability": "x"}]}', "capability"),
        ('{"a":' + "[" * 100000 + "}", "far larger"),
        ("GPU 99999: T4", "limit"),
    ],
    ids=range(8),
)
def test_bad_machine(paste, cause):
    result = run_with_machine(paste)
    assert result.exit_code == 2 and cause in result.get_finding_text("unreadable_input")


def test_a_table_shows_mig_without_an_instance_and_a_jetson():
    row = "| NVIDIA-SMI 550.54.15  Driver Version: 550.54.15  CUDA Version: 12.4 |\n|  0  {}  On | N/A  Off | 0 |\n"
    mig = row.format("NVIDIA A100-SXM4-80GB") + "|  |  |  Enabled |\n| MIG devices: |\n|  No MIG devices found |\n"
    assert run_json("--machine", "-", stdin=mig.encode()).error_codes == ["mig_without_instance"]
    assert run_with_machine(row.format("Orin (nvgpu)"))["os"] == "tegra"
    assert run_json("--machine", "-", stdin=row.format("Quadro K5...").encode())["verdict"] == "uncertain"


def test_collect_env_gives_the_toolkit_of_pytorch():
    paste = (
        "PyTorch version: 2.9.0+cu130\nCUDA used to build PyTorch: 13.0\nGPU 0: RTX 3090\nNvidia driver version: 560.94"
    )
    assert run_json("--machine", "-", stdin=paste.encode()).error_codes == ["driver_too_old"]
