"""List marks that only moved leave a requirement as it was. A number that says something does not."""

import pytest

from backlog_squad.backlog.known_names import as_known
from backlog_squad.core.spec import Requirement


def passage(id_, text):
    return Requirement(id=id_, text=text, labelled=False)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Check:\n1. pages\n2. cover", "Check:\na) pages\nb) cover"),
        ("Check:\n1. pages\n  1. torn\n2. cover", "Check:\n7. pages\n  iii. torn\n8. cover"),
        ("Check\nParts: 1. pages\n2. cover", "Check\nParts: 5. pages\n6. cover"),
    ],
)
def test_other_marks_on_the_same_list_keep_its_id_and_text(before, after):
    assert as_known([passage("P-1", before)], [passage("P-2", after)]) == [passage("P-1", before)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Check:\n1. pages\n2. cover", "Check:\na) cover\nb) pages"),
        ("Check:\n1. pages\n2. cover", "Check:\na) pages\nb) spine"),
        ("Copies: 1. Readers wait.", "Copies: 2. Readers wait."),
        ("Copies: 1. Steps:\n1. ask\n2. wait", "Copies: 2. Steps:\n1. ask\n2. wait"),
        ("Lend at most\n60. Others wait.", "Lend at most\n70. Others wait."),
    ],
)
def test_any_other_difference_is_a_change(before, after):
    assert as_known([passage("P-1", before)], [passage("P-2", after)]) == [passage("P-2", after)]
