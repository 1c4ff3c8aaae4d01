"""A fixture for each oracle, which gives the module of that name in `tools.oracles`, and the choice of compiler."""

import importlib

import pytest

from tests.support.oracles import give_up
from tools.oracles import Missing

_SLOW_ORACLES = {"build_tools", "dxc", "lavapipe", "llvmpipe", "metal", "naga", "sdl3", "tint"}


def pytest_addoption(parser):
    parser.addoption(
        "--compiler",
        choices=["shadeloom", "glslang"],
        default="shadeloom",
        help="what compiles the execution and render cases; glslang confirms their expected values",
    )
    parser.addoption("--refresh-snapshots", action="store_true", help="write the files in tests/snapshots/outputs anew")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_ORACLES.intersection(item.fixturenames):
            item.add_marker("slow")


def _oracle(name):
    oracle = importlib.import_module(f"tools.oracles.{name}")
    try:
        oracle.probe()
    except Missing as reason:
        give_up(f"the oracle {name} is missing: {reason}")
    return oracle


@pytest.fixture(scope="session")
def spirv_val():
    return _oracle("spirv_val")


@pytest.fixture(scope="session")
def spirv_tools():
    return _oracle("spirv_tools")


@pytest.fixture(scope="session")
def glslang():
    return _oracle("glslang")


@pytest.fixture(scope="session")
def shaderc():
    return _oracle("shaderc")


@pytest.fixture(scope="session")
def lavapipe():
    return _oracle("lavapipe")


@pytest.fixture(scope="session")
def llvmpipe():
    return _oracle("llvmpipe")


@pytest.fixture(scope="session")
def build_tools():
    return _oracle("build_tools")


@pytest.fixture(scope="session")
def sdl3():
    return _oracle("sdl3")


@pytest.fixture(scope="session")
def metal():
    return _oracle("metal")


@pytest.fixture(scope="session")
def tint():
    return _oracle("tint")


@pytest.fixture(scope="session")
def naga():
    return _oracle("naga")


@pytest.fixture(scope="session")
def dxc():
    return _oracle("dxc")


@pytest.fixture(scope="session", params=["plain", "optimised"])
def lifted(request, glslang, spirv_tools):
    """A compiler whose SPIR-V comes from glslang and goes through our reader."""
    from tests.support import compilers

    return compilers.Lifted(optimized=request.param == "optimised")


@pytest.fixture(scope="session")
def compiler(request):
    """The compiler that `--compiler` names."""
    from tests.support import compilers

    if request.config.getoption("compiler") == "glslang":
        request.getfixturevalue("glslang")
        return compilers.Glslang()
    return compilers.Shadeloom()
