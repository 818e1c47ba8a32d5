import ipaddress
import os
import socket

import pytest
from hypothesis import HealthCheck, settings

from support.mypy_runs import Project

pytest.register_assert_rewrite("support.cases")

os.environ.update(
    AGNO_TELEMETRY="false",
    AWS_EC2_METADATA_DISABLED="true",
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_TRACING_ENABLED="false",
    FASTMCP_CHECK_FOR_UPDATES="off",
    HAYSTACK_TELEMETRY_ENABLED="False",
    HF_HUB_OFFLINE="1",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
    PYRIGHT_PYTHON_IGNORE_WARNINGS="1",
)

_SEEDED = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=200, derandomize=True, **_SEEDED)
settings.register_profile("thorough", max_examples=5000, **_SEEDED)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """Stops a look-up of, or a connection to, anything but this machine, and fails the test."""
    attempts = []

    def require_local(host):
        try:
            is_local = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
        except ValueError:
            is_local = False
        if not is_local:
            attempts.append(host)
            raise OSError(f"tests stay offline, but one reached for {host}")

    def connect(self, address, real=socket.socket.connect):
        if isinstance(address, tuple):
            require_local(address[0])
        return real(self, address)

    def getaddrinfo(host, *args, real=socket.getaddrinfo, **kwargs):
        require_local(host)
        return real(host, *args, **kwargs)

    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    yield
    assert not attempts


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    """Projects share a cache, so that pydantic and the frameworks are analysed once."""
    caches = tmp_path_factory.mktemp("mypy-caches")
    return lambda cache="core": Project(tmp_path_factory.mktemp("project"), caches / cache)


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps each file on one worker, with its fixtures, unless it has a group of its own."""
    # A test over the installed frameworks may have no case in some environment.
    items[:] = [item for item in items if "NOTSET" not in item.name]
    for item in items:
        is_slow = "new_project" in item.fixturenames or "memory_is_flat" in item.name
        if item.path.parent.name == "core" and not is_slow:
            item.add_marker(pytest.mark.quick)
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
