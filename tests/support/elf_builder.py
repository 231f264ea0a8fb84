"""Links small ELF files with chosen imports, symbols and device code, and installs them as Python distributions."""

import shutil

from support.harness import read_image, run_tool, write_file


def link_elf(path, *flags, code=None, shared=True, defines=(), uses=(), weak=(), soname=None, versions=None):
    """`code` names a recorded image. `versions` maps each symbol version to its symbols."""
    lines = [".text"]
    for symbol in [*defines, *([] if shared else ["main"])]:
        lines += [f".globl {symbol}", f".type {symbol}, %function", f"{symbol}: .long 0"]
    lines += [".data", *(f".weak {symbol}" for symbol in weak), *(f".quad {symbol}" for symbol in [*uses, *weak])]
    inputs = path.with_name(f"{path.name}.inputs")
    if code:
        lines += ['.section .nv_fatbin,"a"', f'.incbin "{write_file(inputs / "image", read_image(code))}"']
    if versions:
        script = "".join(f"{name} {{ global: {'; '.join(symbols)}; }};" for name, symbols in versions.items())
        flags = (*flags, f"-Wl,--version-script={write_file(inputs / 'versions', script)}")
    kind = ["-shared", "-nostdlib", f"-Wl,-soname,{soname or path.name}"] if shared else ["-pie"]
    source = write_file(inputs / "source.s", "\n".join(lines) + "\n")
    run_tool("gcc", source, "-Wl,--no-as-needed,-z,noexecstack,--allow-shlib-undefined", *kind, *flags, "-o", path)
    shutil.rmtree(inputs)
    return path


def link_run_path(*directories, tag="RUNPATH"):
    return f"-Wl,--{'enable' if tag == 'RUNPATH' else 'disable'}-new-dtags,-rpath,{':'.join(map(str, directories))}"


def install_distribution(site, release, files=(), requires=(), installer="pip"):
    """Records `files` as the distribution `release`, such as "torch-2.1.2". A mapping gives their content too."""
    if isinstance(files, dict):
        files = [write_file(site / path, content) for path, content in files.items()]
    directory = site / f"{release}.dist-info"
    records = [f"{file.relative_to(site).as_posix()},,{file.stat().st_size}\n" for file in files]
    write_file(directory / "RECORD", "".join(records))
    write_file(directory / "METADATA", "".join(f"Requires-Dist: {requirement}\n" for requirement in requires))
    write_file(directory / "INSTALLER", f"{installer}\n")
