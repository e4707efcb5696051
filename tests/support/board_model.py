"""What a run should leave on the board, worked out from the spec and from what people can see there.

It uses none of the product's rules and none of its stored state. Each Story says what it delivers, in
the words that `changing_spec.spelling_out` gave it.
"""

import re

from tests.support.changing_spec import meanings_in
from tests.support.people import plain

STARTED = ("Active", "Resolved")


def is_open(card):
    """Whether a run may write to it."""
    return bool(card.marker) and card.state not in ("Closed", "Removed")


def is_live(card):
    return "obsolete" not in card.tags and card.state != "Removed"


def stories(board):
    return [card for card in board.values() if card.type == "story" and meanings_in(card.criteria)]


class BoardModel:
    """A board is given as a dict of Cards by id, without people's copies."""

    def __init__(self):
        self._rules = {}
        """Every meaning that the spec has ever had, to its rule."""
        self.unwanted = set()
        """Rules whose Story a person deleted or removed. No run may write them again."""
        self.excused = set()
        """Sentences that a run may leave without a Story. It includes the deletions that a run may not
        know of, such as that of a Story which a crashed run made."""
        self.edited = set()
        """(item id, field) for what a person has written in."""
        self.theirs = {}
        """The id of each Story that a person wrote, to the label of the rule that it cites."""
        self.decided = set()
        """The rules that a person has decided something about. A closed Story may not deliver that."""
        self._open_for = set()
        """(item id, meaning) for each meaning that a person's Story has answered for while it was open."""

    def read(self, edition):
        """Call it with each edition, before any command is given that edition."""
        self._rules |= edition.meanings()

    def delivered_by(self, card):
        return {self._rules[said].number: said for said in meanings_in(card.criteria)}

    def is_delivered(self, rule, edition, board):
        """Of closed Stories only the last counts: it replaced what the earlier ones had built."""
        said = edition.meaning_of(rule)
        if any(is_open(c) or (c.id, said) in self._open_for for c in self.adopted(rule, board) if is_live(c)):
            return True
        own = list(filter(is_live, self._stories_of(rule.number, board)))
        counted = list(filter(is_open, own)) or own[-1:]
        return any(said in meanings_in(card.criteria) for card in counted)

    def adopted(self, rule, board):
        cards = (board.get(id_) for id_, label in self.theirs.items() if label == rule.label)
        return [card for card in cards if card and card.marker]

    def discard(self, story, board, edition):
        """A person deletes or removes the Story. `edition` is the one on the board, if that is certain."""
        self.excused |= {self._rules[said].sentence for said in meanings_in(story.criteria)}
        self.excused |= {r.sentence for r in self._rules.values() if r.label == self.theirs.get(story.id)}
        others = {number for card in stories(board) if card != story for number in self.delivered_by(card)}
        if edition and is_live(story):
            self.unwanted |= self.delivered_by(story).keys() - others

    def check(self, before, after, edition, published, warnings):
        """`published` is the edition of the run before, or None after a crash or an undo."""
        self._forget_deletions(edition, published)
        self._check_adopted(before, after, edition, published)
        self._check_each_rule_is_delivered(after, edition)
        self._check_open_items_are_current(after, edition)
        self._check_no_work_is_repeated(before, after, edition, published, " ".join(warnings))
        self._check_places(before, after)
        if published:
            self._check_people_are_told(before, after, edition, published, " ".join(warnings))

    def _forget_deletions(self, edition, published):
        """A deletion is sure to hold only while its rule keeps either its meaning or a fixed id."""
        same = edition.meanings().keys() & published.meanings().keys() if published else ()
        fixed = published and edition.ids == "fixed"
        self.unwanted &= {rule.number for said, rule in edition.meanings().items() if fixed or said in same}

    def _check_adopted(self, before, after, edition, published):
        for said, rule in edition.meanings().items():
            for card in filter(is_open, self.adopted(rule, after)):
                self._open_for.add((card.id, said))
                old = before[card.id]
                assert (card.title, card.description, card.tags) == (old.title, old.description, old.tags)
                assert card.children == old.children, f"#{card.id} is a person's, and was given Tasks"
                if published and old.marker and said not in published.meanings():
                    news = plain(" ".join(card.comments[len(old.comments) :]))
                    cited = any(each.label == rule.label for each in published.rules)
                    assert rule.text in news or not cited, f"#{card.id} was not told of {said!r}"

    def _check_each_rule_is_delivered(self, after, edition):
        for said, rule in edition.meanings().items():
            open_ = [card for card in self._stories_of(rule.number, after) if is_live(card) and is_open(card)]
            assert len(open_) <= 1, f"two open Stories have {said!r}"
            if rule.number in self.unwanted:
                assert not open_, f"a person took away the Story for {said!r}, and it came back"
            elif rule.sentence not in self.excused:
                assert self.is_delivered(rule, edition, after), f"no Story has {said!r}"

    def _check_open_items_are_current(self, after, edition):
        current = edition.meanings()
        for story in filter(is_live, filter(is_open, stories(after))):
            said = meanings_in(story.criteria)
            assert said <= current.keys(), f"#{story.id} is out of date: {said - current.keys()}"
            cited = set(re.findall(r"\[(RF\d+)\]", story.criteria))
            assert cited == {edition.id_of(current[x]) for x in said} - {None}, f"#{story.id} cites {cited}"
            for card in (story, *(after[id_] for id_ in story.children if id_ in after)):
                if is_open(card) and (card.id, "description") not in self.edited:
                    assert meanings_in(card.description) == said, f"#{card.id} is out of date"

    def _check_no_work_is_repeated(self, before, after, edition, published, warnings):
        """The Story that had a rule's very meaning keeps it, unless another has taken its place since."""
        for said, rule in edition.meanings().items():
            had = self._stories_of(rule.number, before)
            if had and rule.number in self.decided and not is_open(had[0]):
                continue
            if len(had) == 1 and is_live(had[0]) and said in meanings_in(had[0].criteria):
                has = [
                    card.id for card in stories(after) if is_live(card) and said in meanings_in(card.criteria)
                ]
                successors = [id_ for id_ in has if id_ > had[0].id and id_ in before]
                if successors and not is_open(had[0]):
                    named = re.search(rf"#{had[0].id}\b", warnings)
                    assert named or not published, f"#{had[0].id} is asked for again, with no warning"
                else:
                    assert has == [had[0].id], f"{said!r} was in #{had[0].id}, and is now in {has}"

    def _check_places(self, before, after):
        for card in after.values():
            if card.id in before:
                assert (card.area, card.sprint) == (before[card.id].area, before[card.id].sprint)
            elif parent := after.get(card.parent):
                assert card.area == parent.area, f"#{card.id} is not in the area of its parent"
                assert card.type != "task" or card.sprint == parent.sprint, f"#{card.id} missed the sprint"

    def _check_people_are_told(self, before, after, edition, published, warnings):
        now = {rule.number: edition.id_of(rule) for rule in edition.rules}
        then = {rule.number: published.id_of(rule) for rule in published.rules}
        for old in filter(is_live, stories(before)):
            new = after[old.id]
            comments = [plain(comment) for comment in new.comments[len(old.comments) :]]
            assert len(comments) <= 1, f"#{old.id} got {len(comments)} comments from one run"
            named = re.search(rf"#{old.id}\b", warnings)
            was, is_ = meanings_in(old.criteria), meanings_in(new.criteria)
            if old.state in STARTED and was != is_:
                assert named and comments, f"#{old.id} was started, and was rewritten in silence"
                for said in was ^ is_:
                    assert self._rules[said].text in comments[0], f"#{old.id} was not told of {said!r}"
            for said in was & is_ & edition.meanings().keys() & published.meanings().keys():
                number = self._rules[said].number
                if then[number] == now[number]:
                    continue
                if is_open(old) and (old.state in STARTED or (old.id, "description") in self.edited):
                    assert f"{then[number]} → {now[number]}" in "".join(comments), f"#{old.id} was not told"
                elif old.state == "Closed" and old == self._stories_of(number, before)[-1]:
                    back_to_its_id = f"[{now[number]}]" in old.criteria and len(was) == 1
                    assert named or back_to_its_id, f"#{old.id} is closed and was renumbered, with no warning"
        theirs = [card for id_ in self.theirs if (card := before.get(id_)) and card.marker]
        if newly_obsolete(before, after) * 3 > sum(map(is_live, [*stories(before), *theirs])):
            assert "obsolete" in warnings, "over a third became obsolete, with no warning"

    def _stories_of(self, number, board):
        return [card for card in stories(board) if number in self.delivered_by(card)]


def newly_obsolete(before, after):
    return sum(is_live(card) and not is_live(after[card.id]) for card in stories(before))
