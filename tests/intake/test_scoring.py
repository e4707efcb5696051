"""The extraction benchmark must be able to fail."""

from benchmarks.extraction import Expected, score, shortfalls

SPEC = (
    "# Shop\n- RF01: Pay.\n- RF02: Leave.\n- Print and email receipts.\n## Out of scope\n- RF03: Fly drones."
)


def test_a_right_reading_has_no_shortfall(read):
    expected = Expected(
        language="en",
        ids=["RF01"],
        optional_ids=["RF02"],
        excluded_ids=["RF03"],
        must_cover=["email receipts"],
        whole=[("Print", "receipts")],
        not_requirements=["Fly drones"],
    )
    assert shortfalls(score(read(SPEC), expected)) == []


def test_every_kind_of_miss_is_counted(read):
    expected = Expected(
        language="pt",
        ids=["RF01", "RF09"],
        excluded_ids=["RF02"],
        must_cover=["Print", "email receipts"],
        whole=[("Pay", "Leave")],
        not_requirements=["Leave", "not in the file"],
    )
    found = score(read(SPEC), expected)
    assert {name: tally.misses for name, tally in found.tallies().items()} == {
        "recall": ("RF09",),
        "precision": ("RF02",),
        "covered": ("email receipts",),
        "whole": ("Pay … Leave",),
        "excluded": ("RF02",),
        "set_aside": ("Leave", "not in the file"),
        "language": ("en",),
    }
    assert len(shortfalls(found)) == 7
