"""Installs this build away from the checkout, and runs what was installed."""

import subprocess
import tarfile

import pytest
from conftest import BIN, MEASURE, needs, unsanitized, workload

BUILD = BIN.parent
HAS_COMPILER = (BIN / "irfarm-compile").exists()
pytestmark = unsanitized


def call(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def install(folder):
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return folder / "first"


def pack(generator, folder):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    (package,) = folder.glob("irfarm*")
    return package


def unpack_tarball(folder):
    with tarfile.open(pack("TGZ", folder)) as archive:
        archive.extractall(folder / "unpacked")
    (prefix,) = (folder / "unpacked").iterdir()
    return prefix


def unpack_deb(folder):
    package = pack("DEB", folder)
    depends = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("openmpi-bin", "libhdf5", "git"))
    call("dpkg-deb", "--extract", package, folder / "unpacked")
    return folder / "unpacked/usr"


@pytest.mark.parametrize(
    "make", [install, unpack_tarball, pytest.param(unpack_deb, marks=needs("dpkg-shlibdeps"))]
)
def test_a_moved_installation_runs_a_job(farm, make):
    prefix = make(farm.root).rename(farm.root / "moved here")
    for tool in (prefix / "bin").iterdir():
        assert str(BUILD) not in call("readelf", "--dynamic", tool)
    for path in ("irfarm/configs/demo.toml", "bash-completion/completions/irfarm", "irfarm/docs"):
        assert (prefix / "share" / path).exists()
    link = farm.root / "irfarm"
    link.symlink_to(prefix / "bin/irfarm")
    bundled = {"name": "t", "generator": "reductions", "sizes": [4], "target": "simt"}
    farm.suite(workload(), *[bundled] * HAS_COMPILER)
    result = farm.execute([link, "run", "suite.toml", "-n", "2"])
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(farm.table("samples")) == 4 * MEASURE["max_samples"] * (1 + 2 * HAS_COMPILER)
    tools = [each["path"] for each in farm.table("binaries") if "irfarm-" in each["path"]]
    assert all(path.startswith(str(prefix)) for path in tools)
    assert bool(tools) == HAS_COMPILER
