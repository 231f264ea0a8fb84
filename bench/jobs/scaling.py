"""Generated inputs, at their usual size and at ten times that."""

import json
import random
import re
import zipfile
from pathlib import Path

from .inputs import ROOT, SAMPLE, Inputs
from .timing import Command, measure_command, time_median

CODE = SAMPLE.read_bytes()
LOG_TEMPLATES = [
    "2027-01-04T22:{0:02}:{0:02}.{1}Z [rank3]: INFO step {1} loss 0.{1} device cuda:3 memory {0} GiB",
    "(Worker pid={1}) INFO 01-04 22:{0:02}:{0:02} [loggers.py:123] Running: {0} reqs, GPU KV cache usage: {0}%",
    'INFO:     10.0.0.{0}:{1} - "POST /v1/chat/completions HTTP/1.1" status 200 OK',
    '  File "/venv/lib/python3.12/site-packages/torch/nn/modules/module.py", line {1}, in _call_impl',
    "WARNING: the option {1} has no value, so the default is used; error rate 0.{0}",
]


# Each of these writes an input, and returns the arguments that check it.
def write_containers(path: Path, count: int) -> Command:
    path.write_bytes(CODE * count)
    return ["--gpu", "8.9", path]


def write_files(path: Path, count: int) -> Command:
    for index in range(count):
        (path / str(index // 100)).mkdir(parents=True, exist_ok=True)
        (path / str(index // 100) / str(index)).write_bytes(b"pass\n" if index % 200 else CODE)
    return ["--gpu", "8.9", path]


def write_members(path: Path, count: int) -> Command:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for index in range(count):
            archive.writestr(f"p/{index}", b"pass\n" if index % 200 else CODE)
    return ["--gpu", "8.9", path]


def write_nodes(path: Path, count: int) -> Command:
    """A Kubernetes node list of about 6 KB per node, most of it the list of images, as in a real one."""
    labels = {"gpu.product": "NVIDIA-L4", "gpu.compute.major": "8", "gpu.compute.minor": "9"}
    labels |= {"cuda.driver-version.major": "580", "cuda.driver-version.minor": "65"}
    labels = {f"nvidia.com/{key}": value for key, value in labels.items()}
    status = {"images": [{"names": [f"example.com/image@sha256:{0:064}"], "sizeBytes": 1}] * 22}
    nodes = [
        {"kind": "Node", "metadata": {"labels": labels, "name": f"gpu{index}"}, "status": status}
        for index in range(count)
    ]
    with path.open("w") as stream:
        json.dump({"apiVersion": "v1", "items": nodes, "kind": "List"}, stream, indent=4)
    return [SAMPLE, "--machine", path]


def measure_scaling(inputs: Inputs) -> None:
    for name, write_input, usual_count in [
        ("containers in a file", write_containers, 2000),
        ("files in a directory", write_files, 70000),
        ("members of a zip", write_members, 12000),
        ("Kubernetes nodes", write_nodes, 10000),
    ]:
        for count in (usual_count, usual_count * 10):
            arguments = write_input(inputs.scratch_directory / f"{count} {name}", count)
            measure_command(f"`check` of {count:,} {name}", [inputs.cudafit, *arguments])


def measure_logs(inputs: Inputs) -> None:
    """The error is the last line. grep gets the start of each phrase that cudafit searches for."""
    generator = random.Random(1)
    lines = "".join(
        generator.choice(LOG_TEMPLATES).format(generator.randrange(60), generator.randrange(99999)) + "\n"
        for _ in range(10**5)
    )
    error = "\nCUDA error: no kernel image is available for execution on the device\n"
    log, phrase_file = inputs.scratch_directory / "large.log", inputs.scratch_directory / "phrases"
    log.write_text((lines * 9)[: (64 << 20) - len(error)] + error)
    tables = ROOT / "include/cudafit/tables"
    phrases = re.findall(r'^ *\{"(?:\{\w+\})?([^*?{"]+).*symptom::', (tables / "log_patterns.hpp").read_text(), re.M)
    phrases += re.findall(r', "([^"]+)"\},', (tables / "error.hpp").read_text())
    phrase_file.write_text("\n".join(phrases))
    # With its output discarded, grep stops at the first match, which is the last line.
    peer_time = time_median(["grep", "-F", "-f", phrase_file, log])
    measure_command("`explain`, 64 MiB log", [inputs.cudafit, "explain", log, "--gpu", "8.6"], "`grep -F`", peer_time)
