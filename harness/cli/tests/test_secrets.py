"""Secrets stay out of what is stored or shown, and users' files stay as they are."""

import h5py
import pytest
from conftest import BIN, counting, needs, toml, unsanitized, workload


def all_stored(farm):
    """Run files are compressed, so their columns are read."""
    texts = []
    for path in farm.store.rglob("*"):
        if path.suffix == ".h5":
            with h5py.File(path) as file:
                texts += [
                    str(each[:].tolist()) for table in file.values() for each in table.values()
                ]
        elif path.is_file():
            texts.append(path.read_text(errors="replace"))
    return "\n".join(texts)


def test_a_failing_subject_spreads_nothing(farm):
    farm.env["DEPLOY_TOKEN"] = "hush-of-the-job"
    script = 'echo "seen $LICENCE and $DEPLOY_TOKEN" >&2; [ $WHO = a ] || exit 7'
    subjects = {name: {"env": {"LICENCE": "hush-of-the-table"}} for name in "ab"}
    farm.suite(
        workload(f": https://me:a/hush-of-the-url@example.org/; {script}"), subjects=subjects
    )
    result = farm.run(status=3)
    texts = [result.stdout, result.stderr, all_stored(farm), farm.cli("export").stdout]
    for name in ("json", "markdown", "junit", "html"):
        texts.append(farm.cli("compare", "a", "b", "--format", name, status=1).stdout)
    assert "seen *** and ***" in texts[2]
    assert not [each for each in texts if "hush" in each]

    # The command still has the values.
    (failure,) = farm.compare(status=1)["cases"][0]["failures"]
    farm.env["PATH"] = f"{BIN}:{farm.env['PATH']}"
    assert "seen hush-of-the-table" in farm.execute(["sh", "-c", failure["reproduce"]]).stderr


def test_a_night_spreads_nothing(farm, project):
    farm.env["SSHPASS"] = "hush-of-the-job"
    farm.write("build.sh", 'echo "seen $SSHPASS"; exit 1')
    notify = ["sh", "-c", 'cat > mail; echo "refused $0" >&2; exit 1', "hush-of-notify"]
    project.suite(more=f"[nightly]\nnotify = {toml(notify)}")
    result = project.night(status=3)
    texts = [(farm.root / "mail").read_text(), result.stdout, result.stderr, all_stored(farm)]
    assert "seen ***" in texts[0]
    assert not [each for each in texts if "hush" in each]


def test_uncommitted_work_leaves_nothing_in_the_repository(farm, project):
    def contents():
        files = (project.folder / ".git").rglob("*")
        return {path: path.read_bytes() for path in files if path.is_file()}

    farm.write("repo/costs/untracked", "w 100\n")
    before = contents()
    farm.run("--rev", "HEAD", "--rev", "WORKTREE")
    farm.compare("HEAD", "WORKTREE", status=1)
    assert contents() == before


@pytest.mark.parametrize("command", [["compare", "a", "b"], ["export"], ["history"]])
def test_no_report_replaces_a_run_file(farm, command):
    farm.suite(counting(1))
    farm.run()
    (path,) = farm.run_files()
    before = path.read_bytes()
    farm.cli(*command, "-o", path, status=2)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        ["irfarm", "compare", "a", "b"],
        ["irfarm", "export", "--run", "none"],
        ["irfarm-opt", "bad.mlir"],
        ["irfarm-compile", "bad.mlir"],
    ],
    ids=" ".join,
)
def test_a_command_that_fails_keeps_the_old_output(farm, command):
    if not (BIN / command[0]).exists():
        pytest.skip("the compiler is not built")
    farm.write("bad.mlir", "nonsense")
    old = farm.write("old", "yesterday's")
    assert farm.execute([BIN / command[0], *command[1:], "-o", "old"]).returncode != 0
    assert old.read_text() == "yesterday's"


@pytest.mark.parametrize("tool", ["irfarm-opt", "irfarm-compile"])
def test_a_bundled_tool_keeps_its_input(farm, tool):
    if not (BIN / tool).exists():
        pytest.skip("the compiler is not built")
    farm.cli("generate", "chains", "--size", 10, "-o", "in.mlir")
    before = (farm.root / "in.mlir").read_text()
    assert "input" in farm.execute([BIN / tool, "in.mlir", "-o", "./in.mlir"]).stderr
    assert (farm.root / "in.mlir").read_text() == before


# Keeps a copy of all that Open MPI writes to its TCP sockets.
RECORDER = """#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
ssize_t writev(int to, const struct iovec* pieces, int count) {
  int copy = open(COPY, O_WRONLY | O_CREAT | O_APPEND, 0600);
  syscall(SYS_writev, copy, pieces, count);
  close(copy);
  return syscall(SYS_writev, to, pieces, count);
}
"""


@needs("mpirun")
@unsanitized
def test_ranks_send_no_secret_as_it_is(farm):
    farm.compile("recorder.so", RECORDER, "-shared", "-fPIC", f'-DCOPY="{farm.root}/sent"')
    subjects = {name: {"env": {"LICENCE": "hush" * 10_000}} for name in "ab"}
    farm.suite(workload('[ "${#LICENCE}" = 40000 ]', shards=2), subjects=subjects)
    farm.env |= {
        "LD_PRELOAD": f"{farm.root}/recorder.so",
        "OMPI_MCA_btl": "tcp,self",
        "OMPI_MCA_btl_tcp_if_include": "lo",
    }
    farm.run("-n", 2)
    sent = (farm.root / "sent").read_bytes()
    assert len(sent) > 80_000
    assert b"hushhush" not in sent
