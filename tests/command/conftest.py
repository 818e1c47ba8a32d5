import subprocess
import sys

import pytest

from support.checks import Checked, write


@pytest.fixture
def project(new_project):
    """One with no configuration at all."""
    project = new_project()
    (project.folder / "mypy.ini").unlink()
    return project


@pytest.fixture
def check(tmp_path):
    """Writes files, and checks them in this process with `user_id` private."""
    return lambda files, **options: Checked(write(tmp_path, files), **options)


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """The interpreter of an environment with nothing in it."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin/python"
