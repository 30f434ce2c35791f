import pytest
from conftest import needs


def test_it_names_the_commit_inside_a_merged_branch(farm, project):
    project.commits(3)
    project.git("switch", "--create", "side")
    project.commit()
    culprit = project.commit("Tidy up", w=100)
    project.commit()
    project.git("switch", "main")
    project.commits(2)
    project.git("merge", "side", "--no-edit")
    merge = project.git("rev-parse", "HEAD")
    project.commits(3)

    found = project.bisect()
    assert found["culprit"] == culprit
    (step,) = found["steps"]
    assert step["against"] == project.git("rev-parse", f"{culprit}^")
    assert step["pair"]["ratio"] == pytest.approx(1.1, abs=0.005)
    assert found["builds"] == len(project.builds()) <= 7

    calls = len(farm.lines("calls"))
    text = farm.cli("bisect", "suite.toml", "--good", project.first, "--bad", "main", status=1)
    assert text.stdout.startswith(f"CULPRIT: {culprit[:12]} regressed pass cpu of w 10")
    assert len(farm.lines("calls")) == calls
    assert project.bisect("--fresh")["builds"] == 0
    assert len(farm.lines("calls")) > calls
    assert project.bisect("--first-parent")["culprit"] == merge


def test_a_stored_range_leaves_only_the_confirmation_to_measure(farm, project):
    *_, culprit = [*project.commits(3), project.commit(w=100)]
    project.commits(3)
    farm.run("--rev", f"{project.first}..main")
    assert project.bisect()["culprit"] == culprit
    assert len(farm.run_files()) == 2


def test_samples_of_an_input_that_was_since_edited_are_not_used(farm, project):
    text = (farm.root / "suite.toml").read_text()
    farm.write("suite.toml", text.replace('generator = "chains", sizes = [10]', 'files = ["in"]'))
    farm.write("in", "old")
    project.commit()
    project.bisect(status=0)
    project.bisect(status=0)
    assert len(farm.run_files()) == 1
    farm.write("in", "new")
    project.bisect(status=0)
    assert len(farm.run_files()) == 2


def test_it_steps_over_a_commit_that_does_not_build(project):
    project.commits(3)
    broken = project.commit(broken=True)
    project.commit()
    culprit = project.commit(w=100)
    project.commits(2)
    found = project.bisect()
    assert found["culprit"] == culprit
    assert [each["commit"] for each in found["skipped"]] == [broken]


def test_a_broken_neighbour_leaves_two_candidates(project):
    project.commit()
    suspects = [project.commit(broken=True), project.commit(w=100)]
    project.commit()
    found = project.bisect()
    assert (found["outcome"], found["culprit"], found["candidates"]) == ("hidden", None, suspects)


def test_a_change_in_two_steps_names_both(project):
    first, _, second, _ = (project.commit(w=cost) for cost in (100, 0, 110, 0))
    found = project.bisect()
    assert (found["outcome"], found["culprit"]) == ("spread", None)
    assert found["candidates"] == [first, second]


def test_creep_has_no_culprit(project):
    creeping = project.commits(8, w=10)
    found = project.bisect()
    assert (found["outcome"], found["culprit"]) == ("spread", None)
    assert len(set(found["candidates"]) & set(creeping)) >= 4


def test_no_regression_costs_two_builds(project):
    project.commits(5, w=-20)
    found = project.bisect(status=0)
    assert (found["outcome"], found["culprit"], found["builds"]) == ("none", None, 2)


def test_an_end_that_does_not_build_is_incomplete(project):
    project.commit(broken=True)
    found = project.bisect(status=3)
    assert found["outcome"] == "incomplete"
    assert "semicolon" in found["comparison"]["head_revision"]["build_log"]


def test_a_new_crash_is_bisected(project):
    project.commits(2)
    culprit = project.commit(w="crash")
    project.commits(3)
    assert project.bisect()["culprit"] == culprit


def test_a_counter_that_rises_from_zero_is_bisected(project):
    project.suite(phases="irfarm", threshold="900%", min_samples=2, max_samples=2)
    project.commits(2)
    culprit = project.commit(w=3)
    project.commits(3)
    found = project.bisect()
    assert (found["culprit"], found["followed"]["phase"]) == (culprit, "work")


def test_other_workloads_are_put_down_to_the_culprit_or_left_open(project):
    project.suite(workloads=["a", "b", "c"])
    both, alone = project.commit(a=300, b=300), project.commit(c=300)
    found = project.bisect("--only", "[ab]")
    assert (found["culprit"], sorted(found["workloads"])) == (both, ["a", "b"])
    found = project.bisect("--only", "[ac]")
    expected = {"a": (both, ["c"]), "c": (alone, ["a"])}[found["followed"]["workload"]]
    assert (found["culprit"], found["other_workloads"]) == expected


@needs("mpirun")
def test_several_ranks_find_the_same(project):
    project.commits(5)
    culprit = project.commit(w=100)
    project.commits(3)
    assert project.bisect("-n", 3)["culprit"] == culprit


def test_a_good_end_on_a_release_branch(project):
    project.git("switch", "--create", "release")
    plain, faster = project.commit(), project.commit(w=-100)
    project.git("switch", "main")
    project.commits(2)
    found = project.bisect(good=faster)
    assert (found["outcome"], found["fork"], found["candidates"]) == ("diverged", project.first, [])
    culprit = project.commit(w=60)
    project.commit()
    assert project.bisect(good=plain)["culprit"] == culprit
    assert project.bisect(good=faster)["culprit"] == culprit


def test_a_url_is_fetched_before_the_ends_are_read(project):
    project.suite(repo=project.folder.as_uri())
    project.commit()
    project.bisect(status=0)
    culprit = project.commit(w=100)
    assert project.bisect()["culprit"] == culprit


def test_other_subjects_that_regressed_are_named(project):
    project.suite(more='[[subjects]]\nname = "x"\n[[subjects]]\nname = "y"')
    project.commit(w=100)
    found = project.bisect()
    assert sorted([found["subject"], *found["other_subjects"]]) == ["x", "y"]


def test_a_range_is_no_end(farm, project):
    project.commit()
    command = ["bisect", "suite.toml", "--good", "main~..main", "--bad", "main"]
    assert "--good takes one commit" in farm.cli(*command, status=2).stderr


def test_swapped_ends_are_refused(farm, project):
    project.commit()
    command = ["bisect", "suite.toml", "--good", "main", "--bad", project.first]
    assert "swapped" in farm.cli(*command, status=2).stderr
