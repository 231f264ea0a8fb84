"""Archives, packages and compressed files."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pytest
from support.archives import (
    ARCHIVE_BUILDERS,
    MIB,
    get_file_verdicts,
    make_stored_zstd_frame,
    make_tar,
    make_zip,
    set_resource_limits,
)
from support.harness import DATA, make_dll, make_elf_library, run_json, run_tool, skip_unless_installed, write_file

COMPRESSORS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE, preset=0),
    "zst": make_stored_zstd_frame,
}


@pytest.mark.parametrize("kind", ARCHIVE_BUILDERS)
def test_archive(tmp_path, kind):
    members = {
        "p/notes.so": b"text",
        "p/gut-ü": make_elf_library("sm_90"),
        "p/large": make_elf_library("sm_90", "sm_80", padding=12 * MIB),
        "p/w.dll": make_dll("sm_75"),
    }
    file = write_file(tmp_path / f"x.{kind}", ARCHIVE_BUILDERS[kind](members))
    result = run_json(file, "--gpu", "9.0")
    # The libraries of a package are pooled, so one that has no code for the GPU is only a part that fails.
    dll_verdict = "partial" if kind in ("whl", "whl.gz", "conda", "deb", "rpm") else "fails"
    assert get_file_verdicts(result) == {"gut-ü": "runs", "large": "partial", "w.dll": dll_verdict}
    assert result["results"][0]["file"].startswith(f"{file}!") and "which_image" in result.stdout
    assert run_json(file, "--gpu", "9.0", "--ignore", "*.dll", "--allow-partial", "--jobs", "1").exit_code == 0


def test_7z(tmp_path):
    skip_unless_installed("cmake")
    write_file(tmp_path / "k.so", make_elf_library("sm_90", "sm_80"))
    run_tool("cmake", "-E", "tar", "cf", "x.7z", "--format=7zip", "k.so", cwd=tmp_path)
    assert get_file_verdicts(run_json(tmp_path / "x.7z", "--gpu", "9.0")) == {"k.so": "partial"}


def test_a_large_member_is_streamed(tmp_path):
    file = write_file(tmp_path / "x.whl", make_zip({"big.so": make_elf_library("sm_90", padding=100 * MIB)}))
    assert run_json(file, "--gpu", "9.0", preexec_fn=set_resource_limits)["verdict"] == "runs"


@pytest.mark.parametrize("kind", ARCHIVE_BUILDERS)
def test_a_truncated_archive_is_rejected(tmp_path, kind):
    data = ARCHIVE_BUILDERS[kind](
        {"a.so": make_elf_library("sm_90"), "b.so": make_elf_library("sm_90") + os.urandom(99999)}
    )
    result = run_json(write_file(tmp_path / f"x.{kind}", data[: len(data) // 2]), "--gpu", "9.0")
    assert result.exit_code == 2 and f"x.{kind}" in result.get_finding_text("unreadable_input")


def test_a_damaged_member_does_not_affect_the_others(tmp_path):
    data = bytearray(
        make_zip(
            {"a.so": make_elf_library("sm_90", padding=999), "b.so": make_elf_library("sm_80")}, zipfile.ZIP_STORED
        )
    )
    data[500] ^= 1
    result = run_json(write_file(tmp_path / "x.whl", bytes(data)), "--gpu", "9.0")
    assert (result.exit_code, get_file_verdicts(result)) == (
        2,
        {"b.so": "fails"},
    ) and "!a.so" in result.get_finding_text("unreadable_input")


def test_limits_on_archives(tmp_path):
    nested = make_elf_library("sm_90")
    for _ in range(5):
        nested = make_zip({"inner.zip": nested})
    huge = tarfile.TarInfo("huge")
    huge.size = 1 << 40
    for name, content in (
        ("nested.zip", nested),
        ("huge.tar", huge.tobuf(tarfile.GNU_FORMAT) + make_elf_library() + bytes(9999)),
    ):
        result = run_json(write_file(tmp_path / name, content), "--gpu", "9.0", preexec_fn=set_resource_limits)
        assert result.exit_code == 2 and "limit" in result.get_finding_text("unreadable_input")


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_a_single_compressed_file(tmp_path, extension):
    compress = COMPRESSORS[extension]
    data = compress(make_elf_library("sm_80", padding=6 * MIB))
    file = write_file(tmp_path / f"libold.so.{extension}", data)
    text = write_file(tmp_path / f"notes.{extension}", compress(b"text"))
    for path in (file, tmp_path):
        result = run_json(path, "--gpu", "9.0")
        assert (result.error_codes, get_file_verdicts(result)) == (["no_kernel_image"], {"libold.so": "fails"})
    assert run_json(text, "--gpu", "9.0").error_codes == ["unreadable_input"]
    write_file(file, data[: len(data) // 2])
    assert "libold.so" in run_json(tmp_path, "--gpu", "9.0").get_finding_text("unreadable_input")


def test_only_the_libraries_of_one_package_are_pooled(tmp_path):
    libraries = {"a/core.so": make_elf_library("sm_80"), "a/hopper.so": make_elf_library("sm_90a")}
    record = {"a-1.0.dist-info/RECORD": b'a/core.so,,\r\n"a/hopper.so",,\r\n'}
    separate_records = {"a-1.0.dist-info/RECORD": b"a/core.so,,\n", "b-1.0.dist-info/RECORD": b"a/hopper.so,,\n"}
    for index, (metadata, expected) in enumerate(((record, "runs"), (separate_records, "fails"), ({}, "fails"))):
        site = tmp_path / f"site{index}"
        for name, content in (libraries | metadata).items():
            write_file(site / name, content)
        archives = [
            write_file(tmp_path / f"{index}.{kind}", build(libraries | metadata))
            for kind, build in (("zip", make_zip), ("tar", make_tar))
        ]
        assert [run_json(path, "--gpu", "8.0")["verdict"] for path in (site, site / "a", *archives)] == [expected] * 4
    conda_package = write_file(tmp_path / "a.tar.bz2", make_tar(libraries | {"info/index.json": b"{}"}, "bz2"))
    assert run_json(conda_package, "--gpu", "8.0")["verdict"] == "runs"


def test_a_gzip_file_of_several_members(tmp_path):
    data = make_tar({"a.so": make_elf_library("sm_90"), "b.so": make_elf_library("sm_80")})
    members = [gzip.compress(data[offset : offset + 999]) for offset in range(0, len(data), 999)]
    file = write_file(tmp_path / "x.tgz", b"".join(members) + bytes(512))
    assert get_file_verdicts(run_json(file, "--gpu", "9.0")) == {"a.so": "runs", "b.so": "fails"}


def test_zip64_with_data_descriptors(tmp_path, monkeypatch):
    class UnseekableStream(io.BytesIO):
        def seek(self, *_):
            raise OSError

    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    output = UnseekableStream()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = b"a comment"
        for name, target in (("a.so", "sm_90"), ("b.so", "sm_80")):
            archive.writestr(name, make_elf_library(target))
    file = write_file(tmp_path / "x.zip", output.getvalue())
    assert get_file_verdicts(run_json(file, "--gpu", "9.0")) == {"a.so": "runs", "b.so": "fails"}


def test_a_member_gives_the_same_listing_as_the_file(tmp_path):
    images = b"".join(
        (DATA / "images" / name).read_bytes()
        for name in ("cuda13.0-sm_80.cubin", "cuda13.2-compute_80.ptx", "cuda13.0-sm_90.fatbin")
    )
    files = {path.name: path.read_bytes() for path in (DATA / "images").iterdir()}
    files["embedded"] = make_elf_library(data=images, padding=11 * MIB, section_name=b".rodata")
    for name, content in files.items():
        write_file(tmp_path / "directory" / name, content)
    expected = run_json("list", tmp_path / "directory")["files"]
    assert len(expected) == len(files) and ["sm_80", "sm_90", "compute_80"] in [
        file["targets"] for file in expected if file["self_loaded"]
    ]
    actual = run_json("list", write_file(tmp_path / "x.zip", make_zip(files)))["files"]
    assert [file | {"path": ""} for file in actual] == [file | {"path": ""} for file in expected]


def test_a_payload_across_the_end_of_the_buffered_prefix(tmp_path):
    library = make_elf_library("sm_90+compute_90-size", padding=4 * MIB - 300, data=bytes(8 * MIB))
    result = run_json("kernels", write_file(tmp_path / "x.tar", make_tar({"a.so": library})))
    assert [kernel["name"] for kernel in result["kernels"]] == ["which_image"] * 2


def test_a_sparse_tar_member(tmp_path):
    skip_unless_installed("tar", native=True)
    write_file(tmp_path / "a.so", make_elf_library("sm_80", padding=MIB))
    run_tool("tar", "--sparse", "--hole-detection=raw", "-cf", "x.tar", "a.so", cwd=tmp_path)
    assert get_file_verdicts(run_json(tmp_path / "x.tar", "--gpu", "9.0")) == {"a.so": "fails"}
