import asyncio

from backlog_squad.tui.app import SquadApp
from tests.support.people import people_at
from tests.tui.test_screens import User


def test_the_screen_runs_the_teams_backlog_with_its_placement(program, repository, azure, monkeypatch):
    async def session(app):
        async with app.run_test(size=(80, 24)) as pilot:
            user = User(pilot)
            await user.sees('Leave empty for "Money back"')
            await user.press("enter")
            await user.passes("Bic", "Mimi", "Givaldo", "Jaiminho")
            await user.sees(": complete.")

    monkeypatch.setattr("backlog_squad.cli.tui.require_screen", lambda: None)
    monkeypatch.setattr(SquadApp, "run", lambda app: asyncio.run(session(app)))
    repository('area = "Payments"', 'tag = "file"')
    ended = program("tui", "--tag", "flag")
    assert ended.status == 0 and "Money back" in ended.out
    cards = people_at(azure).items()
    assert cards
    for card in cards:
        assert card.area.endswith("Payments") and "flag" in card.tags and "file" not in card.tags
