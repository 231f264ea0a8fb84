"""Writes valid inputs for each fuzz target. Usage: seeds.py CORPUS_DIRECTORY"""

import shutil
import sys
from pathlib import Path

from support.archives import ARCHIVE_BUILDERS
from support.elf_builder import link_elf, link_run_path
from support.harness import DATA, SOURCES, make_dll, make_elf_library, run_tool, write_file

corpus = Path(sys.argv[1])
for directory, target in (("host", "machine"), ("snapshots", "machine"), ("events", "events")):
    shutil.copytree(DATA / directory, corpus / target, dirs_exist_ok=True)
for name in ("error-lines.tsv", "logs.tsv"):
    for index, line in enumerate((DATA / name).read_text().splitlines()):
        write_file(corpus / f"log/{name}-{index}", line)
write_file(
    corpus / "text/lists",
    '-gencode arch=compute_80,code=[sm_80] 8.6+PTX BINARIES_PATHS = [os.path.join(LOADER_DIR, "..")]',
)

binaries = corpus / "binary"
shutil.copytree(DATA / "images", binaries, dirs_exist_ok=True)
shutil.copytree(DATA / "images", corpus / "kernels", dirs_exist_ok=True)
write_file(binaries / "elf", make_elf_library("sm_90", "sm_80"))
write_file(binaries / "pe", make_dll("sm_90", "compute_80", imports=["cudart64_12.dll"]))
run_tool("ar", "rc", "archive.a", "elf", "pe", cwd=binaries)
if shutil.which("nvcc"):
    for kind in ("cubin", "ptx"):
        run_tool("nvcc", f"-{kind}", "-arch=sm_90", DATA / "kernels/bodies.cu", "-o", corpus / "kernels" / kind)
    source = write_file(corpus / "a.cu", SOURCES["a"])
    for name, flags in {
        "object": "-c",
        "rdc": "-dc",
        "shared": "-rdc=true -shared -Xcompiler=-fPIC -cudart=shared",
    }.items():
        run_tool("nvcc", *flags.split(), source, "-o", binaries / name)
loader = corpus / "loader"
write_file(loader / "requirement", 'torch[a,b] (~=2.1,!=2.1.*) ; extra == "cuda"')
write_file(
    loader / "cache", b"glibc-ld.so.cache1.1\1" + bytes(31) + b"\x48\0\0\0\x52" + bytes(15) + b"libc.so.6\0/lib/x\0"
)
if shutil.which("gcc"):
    provider = link_elf(loader / "provider", defines=["launch"], versions={"V1": ["launch"]})
    link_elf(loader / "importer", provider, link_run_path("$ORIGIN/$LIB", "$PLATFORM"), uses=["launch", "other"])
for kind, pack in ARCHIVE_BUILDERS.items():
    write_file(
        corpus / "archive" / kind,
        pack({"p/a.so": make_elf_library("sm_90", "sm_80"), "p/b.dll": make_dll("compute_80")}),
    )

# The line format of fuzz_image.
FILES_OF_AN_IMAGE = """=config
{"os":"linux","architecture":"amd64","config":{"Cmd":["sh","-c","app"],"Env":["PATH=/v/bin",
"LD_LIBRARY_PATH=/usr/local/cuda/compat","NVIDIA_REQUIRE_CUDA=cuda>=12.8 brand=tesla,driver>=535,arch<9.0"]}}
=blobs/a/1
+etc/ld.so.conf
include ld.so.conf.d/*.conf
+etc/ld.so.conf.d/a.conf
/opt/lib
+usr/local/cuda/compat/libcuda.so.580.65.06
+v/bin/python
+v/lib/python3/site-packages/torch-2.1.dist-info/RECORD
torch/a.so,,
+v/lib/python3/site-packages/torch/a.so
.version 8.0
.target sm_80
>lib usr/local/cuda
>hard v/bin/python
=blobs/a/2
+lib/.wh..wh..opq
+v/.wh.bin
"""
write_file(corpus / "image/docker", '[{"Config":"config","Layers":["blobs/a/1","blobs/a/2"]}]\n' + FILES_OF_AN_IMAGE)
write_file(
    corpus / "image/oci",
    """=oci-layout
=index.json
{"manifests":[{"digest":"a:0","platform":{"architecture":"amd64"}}]}
=blobs/a/0
{"config":{"digest":"a:c"},"layers":[{"digest":"a:1","mediaType":"tar"},{"digest":"a:2"}]}
"""
    + FILES_OF_AN_IMAGE.replace("=config", "=blobs/a/c"),
)
