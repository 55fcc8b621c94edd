import json

import numpy as np

from inference.formats import read_poset
from tests.inference.formats.helpers import question, read, tally

ANSWERS = {
    "long/f1_results.csv": [{"rank_column": "positionOrder", "item_column": "driverId"}],
    "matrix/idea.csv": [{"layout": "ranks"}],
    "matrix/potato_visual.csv": [{"layout": "ranks"}],
    "survey/qualtrics_fruit_vegetables.csv": [{"question": "Vegetable"}, {"question": "Fruits"}],
}


def expected_files(shared, posets):
    files = json.loads((shared / "data/expected.json").read_text())["files"]
    return {path: facts for path, facts in files.items() if path.startswith("posets/") == posets}


def measured(rankings, by_number):
    names = {item: str(k) if by_number else item for k, item in enumerate(rankings.items, 1)}
    firsts = [[names[item], count] for item, count in rankings.first_choices().items() if count]
    return {
        "n_items": len(rankings.items),
        "n_rankings": rankings.total + rankings.empty,
        "n_empty": rankings.empty,
        "n_distinct": len(tally(rankings)),
        "min_length": rankings.lengths.min(),
        "max_length": rankings.lengths.max(),
        "has_ties": rankings.tied.any(),
        "n_tied_first": rankings.total - sum(count for _, count in firsts),
        "first_choice_top3": sorted(firsts, key=lambda first: (-first[1], first[0]))[:3],
    }


def test_every_ranking_file_reads_as_expected(shared):
    for path, facts in expected_files(shared, posets=False).items():
        for options in ANSWERS.get(path, [{}]):
            reading = read((shared / "data" / path).read_bytes(), **options)
            expected = facts["questions"][options["question"]] if "questions" in facts else facts
            found = measured(reading.rankings, facts["format"] == "blt")
            assert found == {key: expected[key] for key in found}, path
            if "n_with_overvote" in facts:
                assert reading.report["repairs"] == {
                    "repeats": facts["n_with_repeated_item"],
                    "skipped_ranks": facts["n_with_skipped_rank"],
                    "overvotes": facts["n_with_overvote"],
                }
            if "n_judges" in facts:
                assert len(np.unique(reading.rankings.judges)) == facts["n_judges"]


def test_the_files_that_need_options_ask_for_them(shared):
    for path, (options, *_) in ANSWERS.items():
        assert question((shared / "data" / path).read_bytes()).option in options


def test_every_poset_file_reads_as_expected(shared):
    for path, facts in expected_files(shared, posets=True).items():
        poset = read_poset(shared / "data" / path)
        found = len(poset.items), len(poset.relations), len(poset.covers())
        assert found == (facts["n_items"], facts["n_edges_in_file"], facts["n_cover_relations"])
