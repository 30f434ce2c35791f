"""Runs docs/tutorial.md. Times differ between machines, but verdicts and causes do not."""

import re
from pathlib import Path

import conftest
from conftest import BIN, unsanitized

ROOT = Path(__file__).parents[3]
STEADY = r"^\d$|^(?:### )?(?:REGRESSED|Regressed|CULPRIT):|: baseline$|Cause: \w+|^\w+\.\w+$"


def steps():
    """Each command with the output that the page shows. A suite is written to the file it names."""
    text = (ROOT / "docs/tutorial.md").read_text()
    for kind, block in re.findall(
        r"^```(console|toml)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL
    ):
        if kind == "toml":
            yield f"cat > {block.split()[1]} <<'END'\n{block}END", ""
        else:
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                yield step.partition("\n")[::2]


@unsanitized
def test_the_commands_give_what_the_page_shows(farm, project, monkeypatch):
    monkeypatch.setattr(conftest, "PATIENCE", 5 * conftest.PATIENCE)
    (farm.root / "configs").symlink_to(ROOT / "configs")
    farm.env |= {"HOME": str(farm.root), "PATH": f"{BIN}:{farm.env['PATH']}"}
    commands, shown = zip(*steps(), strict=True)
    # The mark between two commands keeps the first one's status for the second.
    mark = "\nstatus=$?; echo @@@; (exit $status)\n"
    result = farm.execute(["bash", "-c", mark.join(commands)])
    outputs = result.stdout.split("@@@\n")
    assert not re.search("error|not found", result.stderr), result.stderr
    checked = 0
    for command, page, output in zip(commands, shown, outputs, strict=True):
        for line in page.splitlines():
            for words in re.findall(STEADY, line):
                assert words in " ".join(output.split()), f"{command}\n{output}"
                checked += 1
    assert checked > 12
