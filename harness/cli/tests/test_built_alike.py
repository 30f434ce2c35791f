"""A cached build is used only while all that it ran and read is the same."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import needs, row


def extend_build(farm, lines):
    script = farm.root / "build.sh"
    script.write_text(f"{script.read_text()}{lines}\n")


@pytest.mark.parametrize(
    "line",
    [
        '. "$2/outside"; echo "w $COST" > "$1/costs/extra"',
        'echo "w $("$2/outside" say)" > "$1/costs/extra"',
    ],
    ids=["sourced", "run"],
)
def test_a_file_outside_the_checkout_is_no_commits_fault(farm, project, line):
    def set_cost(cost):
        text = f'#!/bin/sh\nCOST={cost}\n[ "$1" != say ] || echo $COST\n'
        farm.write("outside", text, executable=True)

    set_cost(0)
    extend_build(farm, line)
    project.night()
    quiet = project.commit()
    project.night()
    assert project.builds() == [project.first, quiet]
    set_cost(300)
    project.commit("Fix a typo")
    assert "outside has changed" in project.night().stderr
    assert project.builds().count(quiet) == 2


def test_a_variable_that_nobody_listed_is_no_commits_fault(farm, project):
    extend_build(farm, 'echo "w $INLINE_PASS_LIMIT" > "$1/costs/extra"')
    farm.env["INLINE_PASS_LIMIT"] = "0"
    project.night()
    farm.env["INLINE_PASS_LIMIT"] = "300"
    project.commit("Fix a typo")
    project.night()
    assert project.builds().count(project.first) == 2


def test_the_variables_of_one_job_cost_no_build(farm, project):
    for number in range(2):
        farm.env |= {"GITHUB_RUN_ID": str(number), "MY_TOKEN": f"token-{number}"}
        project.commit()
        project.night()
    assert len(project.builds()) == 2


@needs("git-lfs")
def test_large_files_are_checked_out_with_their_content(farm, project):
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "costs/large")
    farm.write("repo/costs/large", "w 100\n")
    project.commit()
    farm.run("--rev", project.first, "--rev", "main")
    cases = farm.compare(project.first, "main", status=1)["cases"]
    assert row(cases, phase="pass")["ratio"] == pytest.approx(1.1, abs=0.01)


@pytest.mark.parametrize("name", ["made", "cache/made"])
def test_a_file_that_the_first_build_made_is_no_commits_fault(farm, project, name):
    extend_build(farm, f'[ -e "$2/{name}" ] || echo w 0 > "$2/{name}"; cp "$2/{name}" "$1/costs"')
    project.night()
    farm.write(name, "w 300\n")
    project.commit("Fix a typo")
    assert "made has changed" in project.night().stderr


@pytest.fixture
def download(farm):
    """A server on this machine, whose one file is a cost that the build installs."""
    farm.write("served/cost", "w 0\n")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=farm.root / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield (
            f"bash -c 'exec 3<>/dev/tcp/127.0.0.1/{server.server_port}; "
            """printf "GET /cost HTTP/1.0\\r\\n\\r\\n" >&3; tail -n 1 <&3' > "$1/costs/extra" """
        )
        server.shutdown()


def test_a_download_that_changed_is_no_commits_fault(farm, project, download):
    extend_build(farm, download)
    project.night()
    farm.write("served/cost", "w 300\n")
    project.commit("Fix a typo")
    assert "used the network" in project.night().stderr
    assert project.builds().count(project.first) == 2


def test_a_toolchain_command_vouches_for_downloads(farm, project, download):
    extend_build(farm, download)
    suite = farm.root / "suite.toml"
    suite.write_text(suite.read_text().replace("build = {", 'build = { toolchain = ["true"],'))
    project.night()
    project.commit()
    project.night()
    assert len(project.builds()) == 2
