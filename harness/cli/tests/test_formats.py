"""Stores that earlier versions wrote. Every later version must open them whole."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import row

STORES = sorted((Path(__file__).parent / "stores").iterdir())


@pytest.mark.parametrize("store", STORES, ids=lambda path: path.name)
def test_a_finished_run_and_a_journal_open_whole(farm, store):
    shutil.copytree(store, farm.store)
    (finished,) = store.glob("*.h5")
    (journal,) = store.glob("*.journal")
    for path, pairs in ((finished, 2), (journal, 1)):
        result = farm.cli("compare", "a", "b", "--run", path.stem, "--format", "json", status=1)
        assert not result.stderr
        cases = json.loads(result.stdout)["cases"]
        work = row(cases, workload="counted", size=10, phase="work")
        assert (work["base"], work["head"], work["samples"]) == (200, 10000, pairs)
        assert row(cases, workload="counted", size=10, phase="parse")["head"] == 0.5
        assert "no luck" in json.dumps(row(cases, workload="broken")["failures"])
