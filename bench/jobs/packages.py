"""Jobs on Python environments, wheels and container images."""

from .files import LIST_IMAGES, find_checked_files
from .inputs import HAS_GPU, Inputs
from .timing import Command, measure_command, print_row, time_cold, time_median


def measure_environment(inputs: Inputs) -> None:
    """Without a GPU, both sides do less: cudafit checks a described machine, and PyTorch is only imported."""
    if not (site := inputs.site_packages):
        return
    prefix = site.parents[2]
    code = "import torch" + ("; torch.cuda.get_arch_list(); torch.cuda.get_device_capability()" if HAS_GPU else "")
    peer: Command = [prefix / "bin/python", "-c", code]
    peer_time = time_median(peer)
    passive = ["--passive"] if HAS_GPU else ["--gpu", "9.0", "--driver", "580"]
    check: Command = [inputs.cudafit, site, *passive]
    if HAS_GPU:
        measure_command("a whole `site-packages`, live", [inputs.cudafit, site], "`import torch`", peer_time)
    measure_command("a whole `site-packages`, passive", check, "`import torch`", peer_time)
    doctor: Command = [inputs.cudafit, "doctor", "--python-prefix", prefix, *passive]
    measure_command("`doctor`, passive", doctor, "`import torch`", peer_time)
    files = [file for file in site.rglob("*") if file.is_file()]
    print_row("a whole `site-packages`, cold", time_cold(check, files), "`import torch`", time_cold(peer, files))


def measure_wheels(inputs: Inputs) -> None:
    script = f'unzip -qo "$0" -d "$1" && cd "$1" && shift && for file; do {" ".join(LIST_IMAGES)} "$file"; done'
    for wheel in inputs.wheels:
        check: Command = [inputs.cudafit, "--gpu", "8.0", wheel]
        members = [str(file).split("!")[1] for file in find_checked_files(check)]
        peer_time = time_median(["sh", "-c", script, wheel, inputs.scratch_directory / "unzipped", *members])
        job = f"{wheel.name.split('-')[0]} wheel, {wheel.stat().st_size >> 20} MiB"
        measure_command(job, check, "`unzip`, `cuobjdump`", peer_time)


def measure_images(inputs: Inputs) -> None:
    for layout in inputs.images:
        layers = [blob for blob in layout.glob("blobs/*/*") if blob.open("rb").read(2) == b"\x1f\x8b"]
        job = f"image `{layout.name}`, {sum(layer.stat().st_size for layer in layers) >> 20} MiB"
        peer_time = time_median(["gzip", "-t", *layers])
        measure_command(job, [inputs.cudafit, "--gpu", "9.0", layout], "`gzip -t` of its layers", peer_time)
