"""GPU names, instance types and PCI ids."""

import re
from pathlib import Path

import pytest
from support.harness import run_json, run_text

PCI_IDS = Path("/usr/share/misc/pci.ids")
CHIP_CAPABILITIES = {
    "GF1[01]0": "2.0", "GF1..": "2.1", "GK10.": "3.0", "GK110|GK180|GK208": "3.5", "GK210": "3.7", "GM10.": "5.0",
    "GM20.": "5.2", "GP100": "6.0", "GP10.": "6.1", "GV100": "7.0", "TU1..": "7.5", "GA100": "8.0", "GA10.": "8.6",
    "AD10.": "8.9", "GH100": "9.0", "GB10[02]": "10.0", "GB11.": "10.3", "GB20[2-7]": "12.0", "GR10.": "10.7",
}  # fmt: skip
NAMES = {
    "2.0": ["Tesla M2075", "Tesla C2050", "GTX 480M", "Quadro 5000M"],
    "2.1": ["GTX 460", "GT 630M", "GTX 670M", "Quadro 2000", "Quadro 4000M", "GT 540M", "NVS 5400M"],
    "3.7": ["p2.xlarge", "Standard_NC6"],
    "5.0": ["M1200", "Quadro M2000M", "GeForce 940MX", "Quadro K620"],
    "5.2": ["Quadro M2000", "Tesla M4", "980 Ti", "g3s.xlarge"],
    "6.1": ["P4", "TITAN X (Pascal)", "1080ti", "P102-100"],
    "7.0": ["gpu:v100:2", "Tesla V100S-PCIE-32GB", "p3.2xlarge", "Standard_NC6s_v3", "v100-32"],
    "7.5": ["nvidia-tesla-t4", "GRID T4-16Q", "g4dn.xlarge", "g5g.xlarge", "Standard_NC4as_T4_v3", "T1000 8GB"],
    "8.0": ["p4d.24xlarge", "ml.p4de.24xlarge", "a2-highgpu-1g", "Standard_ND96asr_v4", "a100_1g.5gb", "8x A100"],
    "8.6": ["A2", "A10G", "g5.xlarge", "RTX 3050 Laptop GPU", "A6000", "NVIDIA A10-24Q", "Standard_NV36ads_A10_v5"],
    "8.9": ["RTX 3050 A Laptop GPU", "A6000 Ada", "RTX 4000 SFF Ada Generation", "g2-standard-4", "g6e.xlarge"],
    "9.0": ["NVIDIA H100 80GB HBM3", "GH200 144G HBM3e", "p5en.48xlarge", "a3-megagpu-8g", "Grace Hopper", "H20-3e"],
    "10.0": ["NVIDIA Blackwell B200", "B100", "p6-b200.48xlarge", "a4-highgpu-8g", "Standard_ND128isr_NDR_GB200_v6"],
    "10.3": ["NVIDIA B300 SXM6 AC", "p6-b300.48xlarge"],
    "10.7": ["Vera Rubin", "a5x-highgpu-4g-metal"],
    "11.0": ["Jetson T4000", "Jetson AGX Thor"],
    "12.0": ["RTX PRO 6000 Blackwell Server Edition", "g4-standard-48", "g7e.2xlarge", "RTX 5090 D"],
    "12.1": ["DGX Spark", "NVIDIA GB10"],
}


@pytest.mark.parametrize("capability", NAMES)
def test_name_has_its_capability(capability):
    result = run_json("machine", "--gpu", ",".join(NAMES[capability]))
    assert {gpu["name"]: gpu["capability"] for gpu in result["gpus"]} == dict.fromkeys(NAMES[capability], capability)


@pytest.mark.parametrize(
    "name",
    ["M4 Max", "Apple M4", "M2 Ultra", "T4 A100", "3090 4090", "T4 8.6", "A770", "A16 Bionic", "g4ad.xlarge", "t4g.nano",
     "m6i.large", "Standard_NV4as_v4", "Radeon Pro V520", "12", "sm_86a", "RTX 5000", "GT 730", "Ampere H100", ""],
)  # fmt: skip
def test_unknown_or_ambiguous_name_is_refused(name):
    assert run_json("machine", "--gpu", name).error_codes == ["usage"]


def test_jetson_name_implies_tegra():
    assert run_json("machine", "--gpu", "Jetson Orin Nano")["os"] == "tegra"
    assert run_json("machine", "--gpu", "Jetson Orin Nano,T4")["os"] != "tegra"


@pytest.mark.parametrize(
    ("gpus", "expected"), [("sm_90a", "90a-real"), ("8.0,9.0a,12.0f", "80;90a-real;120f-real"), ("GTX 460", "20")]
)
def test_flags_keep_a_suffix(gpus, expected):
    assert run_text("flags", "--gpu", gpus, "--for", "cmake").stdout == f"{expected}\n"


@pytest.mark.parametrize(("device", "expected"), [("29BC", "10.0"), ("3224", "10.3"), ("3021", "10.7")])
def test_recent_pci_id(device, expected):
    paste = f"name, pci.device_id\nNVIDIA Graphics Device, 0x{device}10DE\n"
    assert run_json("machine", "--machine", "-", stdin=paste.encode())["gpus"][0]["capability"] == expected


@pytest.mark.skipif(not PCI_IDS.exists(), reason="pci.ids is not installed")
def test_tables_agree_with_the_pci_database():
    vendor_section = re.search(r"^10de .*?^(?=[0-9a-f])", PCI_IDS.read_text(), re.MULTILINE | re.DOTALL)[0]
    devices = [
        (device, name, capability)
        for device, chip, name in re.findall(r"^\t(\w{4})  (\w\w\d\d\d)\w* \[([^]/]+)\]$", vendor_section, re.MULTILINE)
        if (capability := next((value for key, value in CHIP_CAPABILITIES.items() if re.fullmatch(key, chip)), None))
        and "Switch" not in name
    ]

    def get_capabilities(header, rows):
        paste = "\n".join([f"{header}, driver_version", *(f"{row}, 580.65" for row in rows)])
        return [gpu["capability"] for gpu in run_json("machine", "--machine", "-", stdin=paste.encode())["gpus"]]

    by_id = get_capabilities("name, pci.device_id", (f"GPU, 0x{device}10DE" for device, _, _ in devices))
    assert by_id == [capability for _, _, capability in devices]
    by_name = get_capabilities("name", (name for _, name, _ in devices))
    mismatches = {
        name for (_, name, expected), actual in zip(devices, by_name, strict=True) if actual not in (None, expected)
    }
    # The database lists each of these once on a chip of another generation.
    assert mismatches <= {"GeForce GT 1030", "GeForce GTX 750 Ti"}
    assert by_name.count(None) < len(devices) / 4
