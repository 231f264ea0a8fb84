"""Builds container images in memory, as `docker save` and OCI tools lay them out."""

import gzip
import hashlib
import io
import json
import tarfile
from dataclasses import dataclass

from support.archives import make_tar


@dataclass
class Link:
    target: str
    type: bytes = tarfile.SYMTYPE


def make_layer(members):
    """A member is its content, a Link, or None for a directory."""
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, Link):
                entry.type, entry.linkname = content.type, content.target
                archive.addfile(entry)
            elif content is None:
                entry.type = tarfile.DIRTYPE
                archive.addfile(entry)
            else:
                data = content.encode() if isinstance(content, str) else content
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return output.getvalue()


def make_config(env=None, command=None, architecture="amd64"):
    variables = [f"{name}={value}" for name, value in (env or {}).items()]
    config = {"Env": variables, "Entrypoint": None, "Cmd": command}
    return json.dumps({"os": "linux", "architecture": architecture, "config": config}).encode()


def make_docker_files(*layers, **config):
    """The layout of `docker save` before Docker 25."""
    files = {f"{index:064x}/layer.tar": make_layer(layer) for index, layer in enumerate(layers)}
    manifest = [{"Config": "config.json", "RepoTags": ["app:latest"], "Layers": list(files)}]
    return files | {"config.json": make_config(**config), "manifest.json": json.dumps(manifest).encode()}


def add_blob(files, content, media_type):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    digest = hashlib.sha256(data).hexdigest()
    files[f"blobs/sha256/{digest}"] = data
    return {"mediaType": f"application/vnd.oci.image.{media_type}", "digest": f"sha256:{digest}", "size": len(data)}


def add_manifest(files, *layers, compress=gzip.compress, **config):
    manifest = {
        "config": add_blob(files, make_config(**config), "config.v1+json"),
        "layers": [add_blob(files, compress(make_layer(layer)), "layer.v1.tar+gzip") for layer in layers],
    }
    return add_blob(files, manifest, "manifest.v1+json")


def add_index(files, *descriptors):
    return files | {"index.json": json.dumps({"manifests": descriptors}).encode(), "oci-layout": b"{}"}


def make_oci_files(*layers, **options):
    files = {}
    return add_index(files, add_manifest(files, *layers, **options))


def make_skopeo_files(*layers):
    """The layout of skopeo's dir: transport."""
    blobs = {}
    digest = add_manifest(blobs, *layers)["digest"].removeprefix("sha256:")
    files = {name.removeprefix("blobs/sha256/"): content for name, content in blobs.items()}
    manifest = json.dumps(json.loads(files.pop(digest)) | {"schemaVersion": 2})
    return files | {"manifest.json": manifest, "version": "Directory Transport Version: 1.1\n"}


def make_image(*layers, **options):
    return make_tar(make_oci_files(*layers, **options))
