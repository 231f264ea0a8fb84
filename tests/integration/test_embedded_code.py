"""Programs that nvcc builds with embedded or compressed device code."""

import pytest
from support.harness import SOURCES, run_json, run_tool, skip_unless_installed, write_file


@pytest.mark.parametrize("image_format", ["cubin", "ptx", "fatbin"])
def test_embedded_code_beside_registered_kernels(tmp_path, image_format):
    skip_unless_installed("nvcc", native=True)
    write_file(tmp_path / "embedded.cu", SOURCES["b"])
    run_tool("nvcc", f"-{image_format}", "-arch=sm_90", "embedded.cu", "-o", "image", cwd=tmp_path)
    write_file(
        tmp_path / "main.cu",
        SOURCES["a"] + r'asm(".section .rodata; .incbin \"image\"; .byte 0; .text"); int main() {}',
    )
    run_tool("nvcc", "-arch=sm_80", "main.cu", "-o", "app", cwd=tmp_path)
    assert run_json(tmp_path / "app", "--gpu", "9.0").exit_code == 0
    result = run_json(tmp_path / "app", "--gpu", "8.0")
    assert result["verdict"] == "partial" and "kb(int*)" in result.get_finding_text("no_kernel_image")

    run_tool("nvcc", "-arch=sm_80", "-shared", "-Xcompiler=-fPIC", "main.cu", "-o", "lib.so", cwd=tmp_path)
    assert "self_loaded_code" not in run_json(tmp_path / "lib.so", "--gpu", "9.0").get_codes()
    result = run_json(tmp_path / "lib.so", "--gpu", "8.0")
    assert result["verdict"] == "runs" and "_90" in result.get_finding_text("self_loaded_code")
