import pytest


@pytest.fixture
def project(new_project):
    """One with no configuration at all."""
    project = new_project()
    (project.folder / "mypy.ini").unlink()
    return project
