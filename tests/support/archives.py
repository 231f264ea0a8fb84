"""Builds archives in memory."""

import gzip
import io
import resource
import struct
import tarfile
import zipfile

from support.harness import EMULATOR, SANITIZED

MIB = 1 << 20


def make_zip(members, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def make_tar(members, compression="", tar_format=tarfile.PAX_FORMAT):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode=f"w:{compression}", format=tar_format) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return output.getvalue()


def make_stored_zstd_frame(data):
    blocks = [data[offset : offset + 65536] for offset in range(0, len(data), 65536)]
    return b"\x28\xb5\x2f\xfd\0\x58" + b"".join((len(b) << 3).to_bytes(3, "little") + b for b in blocks) + b"\1\0\0"


def make_v7_tar(members):
    """The original format, which has no magic."""
    data = b""
    for name, content in members.items():
        header = struct.pack("100s8s16x12s12x8s356x", name.encode(), b"644", b"%o" % len(content), b" " * 8)
        data += header[:148] + b"%06o\0 " % sum(header) + header[156:] + content + bytes(-len(content) % 512)
    return data + bytes(1024)


def make_cpio(members):
    data = b""
    for inode, (name, content) in enumerate({**members, "TRAILER!!!": b""}.items()):
        encoded_name = name.encode() + b"\0"
        fields = (inode, 0o100644, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(encoded_name), 0)
        for part in (b"070701" + b"%08x" * 13 % fields + encoded_name, content):
            data += part + bytes(-len(part) % 4)
    return data


def make_ar(members):
    return b"!<arch>\n" + b"".join(
        b"%-16s0           0     0     644     %-10d`\n" % (name.encode(), len(content))
        + content
        + b"\n" * (len(content) % 2)
        for name, content in members.items()
    )


def make_deb(members):
    return make_ar(
        {
            "debian-binary": b"2.0\n",
            "control.tar.gz": make_tar({"control": b"x"}, "gz"),
            "data.tar.gz": make_tar(members, "gz"),
        }
    )


def make_rpm(members):
    lead = b"\xed\xab\xee\xdb\3".ljust(96, b"\0")
    empty_header = b"\x8e\xad\xe8\1".ljust(16, b"\0")
    return lead + 2 * empty_header + gzip.compress(make_cpio(members))


ARCHIVE_BUILDERS = {
    "whl": make_zip,
    "tar": make_tar,
    "tar.gz": lambda members: make_tar(members, "gz"),
    "tar.bz2": lambda members: make_tar(members, "bz2"),
    "tar.xz": lambda members: make_tar(members, "xz"),
    "v7.tar": make_v7_tar,
    "cpio": make_cpio,
    "deb": make_deb,
    "rpm": make_rpm,
    "bzip2.zip": lambda members: make_zip(members, zipfile.ZIP_BZIP2),
    "pyz": lambda members: b"#!/usr/bin/env python3\n" + make_zip(members),
    "whl.gz": lambda members: gzip.compress(make_zip(members)),
    "conda": lambda members: make_zip({"pkg.tar.zst": make_stored_zstd_frame(make_tar(members))}, zipfile.ZIP_STORED),
}


def get_file_verdicts(result):
    return {row["file"].replace("!", "/").split("/")[-1]: row["verdict"] for row in result["results"]}


def set_resource_limits():
    if not EMULATOR and not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (128 * MIB, 128 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
