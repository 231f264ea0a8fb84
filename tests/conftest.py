import shutil

import pytest
from support.harness import ROOT, FakeMachine, build_programs, run_tool, skip_unless_installed


@pytest.fixture
def fake_machine(tmp_path):
    return FakeMachine(tmp_path / "machine")


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    skip_unless_installed("nvcc", native=True)
    return build_programs(tmp_path_factory.mktemp("programs"))


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="record the outputs in tests/golden")


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository with a copy of the working tree."""
    skip_unless_installed("git", native=True)
    directory = tmp_path_factory.mktemp("repository") / "cudafit"

    def list_ignored(parent, names):
        return [name for name in names if parent == str(ROOT) and name.startswith((".", "build", "dist"))]

    shutil.copytree(ROOT, directory, ignore=list_ignored)
    for command in ("init -qb main", "add .", "-c user.name=test -c user.email=test@example.com commit -qm all"):
        run_tool("git", *command.split(), cwd=directory)
    return directory
