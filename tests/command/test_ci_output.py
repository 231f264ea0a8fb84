"""--github, --junit, and the summary for several GPUs."""

from xml.etree import ElementTree

from support.harness import make_elf_library, posix_only, run_json, run_text, write_file


def read_failures(path):
    suite = ElementTree.parse(path).find("testsuite")
    failures = {case.get("name"): case.find("failure") for case in suite if case.find("failure") is not None}
    assert (int(suite.get("tests")), int(suite.get("failures"))) == (len(suite), len(failures))
    return failures


@posix_only
def test_file_names_stay_text(tmp_path):
    file = write_file(tmp_path / 'a<b>&"c",%0A\n::error::\x01.so', make_elf_library("sm_80"))
    write_file(tmp_path / "good.so", make_elf_library("sm_90"))
    result = run_text(tmp_path, "--gpu", "9.0", "--github", "--junit", tmp_path / "report.xml")
    (annotation,) = [line for line in result.stdout.splitlines() if line.startswith("::")]
    properties, _, text = annotation[2:].partition("::")
    assert (
        properties
        == f'error title=cudafit no_kernel_image,file={tmp_path}/a<b>&"c"%2C%250A\\u000a%3A%3Aerror%3A%3A\\u0001.so'
    )
    assert "%0A  GPU" in text
    ((name, failure),) = read_failures(tmp_path / "report.xml").items()
    assert name == str(file).replace("\n", "\\u000a").replace("\x01", "\\u0001")
    assert failure.get("type") == "no_kernel_image" and "-gencode" in failure.text


def test_a_case_fails_only_if_the_command_does(tmp_path):
    file = write_file(tmp_path / "lib.so", make_elf_library("sm_80+compute_80"))
    uncertain = ["--targets", "sm_80", "--gpu", "8.7", "--junit", tmp_path / "report.xml"]
    assert run_json(*uncertain, "--github").exit_code == 0 and not read_failures(tmp_path / "report.xml")
    assert run_json(*uncertain, "--strict").exit_code == 1 and len(read_failures(tmp_path / "report.xml")) == 1
    assert run_text(file, "--gpu", "9.0", "--junit", tmp_path / "missing/report.xml").exit_code == 2


def test_diff_and_doctor(tmp_path):
    releases = [write_file(tmp_path / f"{name}.so", make_elf_library(name)) for name in ("sm_86", "sm_90")]
    result = run_text("diff", *releases, "--github", "--junit", tmp_path / "diff.xml")
    assert "::error title=cudafit coverage_lost::8.6" in result.stdout
    assert read_failures(tmp_path / "diff.xml")["diff"].get("type") == "coverage_lost"
    run_text("doctor", "--gpu", "9.0", "--driver", "470", "--junit", tmp_path / "doctor.xml")
    assert read_failures(tmp_path / "doctor.xml")["doctor"].get("type") == "gpu_unsupported_by_driver"


def test_the_summary_shows_each_gpu_and_the_important_file(tmp_path):
    for name in ("a_first", "libtorch_cuda", *(f"libother{index}" for index in range(8))):
        write_file(tmp_path / f"torch/{name}.so", make_elf_library("sm_90"))
    lines = [" ".join(line.split()) for line in run_text(tmp_path, "--gpu", "H100,T4").stdout.splitlines()]
    assert "libtorch_cuda.so has no code for T4" in lines[0]
    assert "fails on T4 (7.5) 10 files libtorch_cuda.so [no_kernel_image]" in lines
    assert "runs on H100 (9.0) 10 files libtorch_cuda.so with sm_90" in lines
