"""The model-labelled Stories in tests/fixtures/judged, scored as the benchmark does."""

from collections import Counter

from benchmarks.checks import SETS, score


def test_faithful_stories_draw_few_findings_and_every_changed_amount_draws_one():
    scores = [score(labels.with_suffix(".md")) for labels in SETS.glob("*.json")]
    assert sum(len(each.false_alarms) for each in scores) < 0.08 * sum(each.requirements for each in scores)
    planted, caught = (sum((getattr(each, n) for each in scores), Counter()) for n in ("planted", "caught"))
    for kind in ("number changed", "unit changed", "invented rule"):
        assert caught[kind] == planted[kind] > 0
