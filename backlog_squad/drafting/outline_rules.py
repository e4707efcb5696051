"""Drafts by rule. Every sentence is the spec's own, a fact of the repository, or a fixed phrase below."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from backlog_squad.backlog.areas import by_area
from backlog_squad.backlog.backlog import DEFAULT_THEMES
from backlog_squad.backlog.item import Stage
from backlog_squad.context.code import paths
from backlog_squad.context.code.overview import stack_in
from backlog_squad.core.messages import in_language
from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement
from backlog_squad.core.text import fold, shorten, without_emphasis
from backlog_squad.drafting.brief import Brief, Group

Fields = dict[str, Any]
Cluster = list[Requirement]

PHRASES = {
    "notice": "Outline made by rule from the spec. No language model was used.",
    "no_design": "No architecture was designed. The spec has these sections:",
    "stack": "The repository's stack:",
    "analysis": "Analysis",
    "development": "Development",
    "integration tests": "Integration tests",
    "unit tests": "Unit tests",
}
_HEADING = re.compile(r"^#{1,3} +(.+)", re.MULTILINE)
_NUMBERING = re.compile(r"^\d+(?:\.\d+)*[.)]? +")
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s|\n")
_TITLE = 70
_LIKELIEST = 4


class Outline:
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._requirements = {requirement.id: requirement for requirement in brief.requirements}
        self._titles: set[str] = set()

    def note(self) -> str:
        headings = [h for h in _HEADING.findall(self._brief.spec) if h != self._brief.title][:40]
        lines = "".join(f"\n- {_NUMBERING.sub('', heading)}" for heading in headings)
        sections = f"{self._say('no_design')}\n{lines}" if lines else ""
        return f"## {self._brief.title}\n\n{self._say('notice')}\n\n{self._stack()}{sections}"

    def arguments(self) -> Fields:
        draft = {Stage.FEATURES: self._features, Stage.STORIES: self._stories, Stage.TASKS: self._tasks}
        items: list[Fields] = []
        for group in self._brief.groups:
            self._titles = {fold(item["title"]) for item in group.existing if item["key"] not in group.revise}
            parent = {"parent_id": group.parent["key"]} if group.parent else {}
            items += [parent | item for item in draft[self._brief.stage](group)]
        return {"items": items}

    def _features(self, group: Group) -> Iterator[Fields]:
        new = self._named(group.cover)
        for feature in group.existing:
            sections = feature.get("description", "").splitlines()
            areas = by_area(feature["requirement_ids"], self._brief.areas)
            alike = (r for r in new if not areas or self._brief.areas.get(r.id, "") in areas)
            joining = [r for r in alike if f"- {r.section}" in sections][: feature.get("room")]
            joined = {requirement.id for requirement in joining}
            new = [requirement for requirement in new if requirement.id not in joined]
            if joining or feature["key"] in group.revise:
                self._titles.add(fold(feature["title"]))
                held = self._named(feature["requirement_ids"]) + joining
                yield {"key": feature["key"], **self._feature(held)}
        for cluster in self._clusters(new, group.count):
            names = list(dict.fromkeys(filter(None, (_section_name(r, cluster) for r in cluster))))
            title = " · ".join(names[:2]) + (f" (+{len(names) - 2})" if names[2:] else "")
            yield {"title": self._unique(title or self._brief.title, cluster), **self._feature(cluster)}

    def _clusters(self, new: Cluster, count: tuple[int, int] | None) -> Iterator[Cluster]:
        """Each area gets its share of the count, which has one to spare for each area after the first."""
        areas = by_area([requirement.id for requirement in new], self._brief.areas)
        bounds = (count[0], max(1, count[1] - len(areas) + 1)) if count else (1, len(new))
        for ids in areas.values():
            least, most = (math.ceil(bound * len(ids) / len(new)) for bound in bounds)
            yield from _fitted(_by_section(self._named(ids), least), least, most)

    def _feature(self, cluster: Cluster) -> Fields:
        sections = "".join(f"\n- {name}" for name in dict.fromkeys(r.section for r in cluster) if name)
        return {"requirement_ids": [r.id for r in cluster], "description": self._say("notice") + sections}

    def _stories(self, group: Group) -> Iterator[Fields]:
        for story in group.existing:
            if story["key"] in group.revise:
                yield {"key": story["key"], **self._story(self._named(story["requirement_ids"]))}
        new = self._named(group.cover)
        for cluster in _fitted([[requirement] for requirement in new], *(group.count or (1, len(new)))):
            yield self._story(cluster)

    def _story(self, cluster: Cluster) -> Fields:
        opening = _SENTENCE_END.split(without_emphasis(cluster[0].text).strip(), maxsplit=1)[0]
        title = shorten(opening, _TITLE).rstrip(".:") or cluster[0].id
        return {
            "title": self._unique(title + (f" (+{len(cluster) - 1})" if cluster[1:] else ""), cluster),
            "requirement_ids": [requirement.id for requirement in cluster],
            "description": self._say("notice"),
            "criteria": "\n\n".join(f"[{r.id}] {without_emphasis(r.text)}" for r in cluster),
            "contract": "",
        }

    def _tasks(self, group: Group) -> Iterator[Fields]:
        story = group.parent or {}
        themes = group.themes or (DEFAULT_THEMES if group.count else ())
        revised = [task for task in group.existing if task["key"] in group.revise]
        for task in [*revised, *({"theme": theme} for theme in themes)]:
            theme = task.get("theme", "")
            label = self._say(theme) if theme in DEFAULT_THEMES else theme or task["title"].partition(":")[0]
            stack = self._stack() if theme == "development" else ""
            ids = ", ".join(story["requirement_ids"])
            yield {
                "key": task.get("key", ""),
                "theme": theme,
                "title": shorten(f"{label}: {story['title']}", 120),
                "description": f"{label}: {ids}.\n\n{stack}{self._say('notice')}",
                "files": _likeliest(group, theme),
            }

    def _stack(self) -> str:
        stack = stack_in(self._brief.repository)
        return f"{self._say('stack')} {stack}.\n\n" if stack else ""

    def _named(self, ids: Sequence[str]) -> Cluster:
        return [self._requirements[id_] for id_ in ids]

    def _unique(self, title: str, cluster: Cluster) -> str:
        title = shorten(title, _TITLE + 10)
        if fold(title) in self._titles:
            title = f"{title} ({shorten(cluster[0].id, 25)})"
        self._titles.add(fold(title))
        return title

    def _say(self, name: str) -> str:
        return in_language(self._brief.language, "board", PHRASES[name])


def _likeliest(group: Group, theme: str) -> list[str]:
    """A Task of testing gets the tests, one of analysis changes no file, and any other gets the code."""
    testing = bool(re.search(r"\btest|prueba", fold(theme)))
    files = [file.source for file in group.files if paths.is_test(file.source) == testing]
    return [] if theme == "analysis" else files[:_LIKELIEST]


def _path(requirement: Requirement) -> list[str]:
    return requirement.section.split(SECTION_SEPARATOR)


def _by_section(requirements: Cluster, least: int) -> list[Cluster]:
    """By the outermost level of headings that gives enough groups, none of them most of the spec."""
    clusters: dict[tuple[str, ...], Cluster] = {}
    for depth in range(1, 7):
        clusters = {}
        for requirement in requirements:
            clusters.setdefault(tuple(_path(requirement)[:depth]), []).append(requirement)
        if len(clusters) >= least and all(
            len(c) * least <= len(requirements) * 1.2 for c in clusters.values()
        ):
            break
    return list(clusters.values())


def _section_name(requirement: Requirement, cluster: Cluster) -> str:
    """The heading that the whole cluster is under, else this requirement's own."""
    levels = zip(*map(_path, cluster), strict=False)
    shared = [level[0] for level in levels if len(set(level)) == 1]
    path = _path(requirement)
    return _NUMBERING.sub("", path[min(len(shared), len(path) - 1)])


def _fitted(clusters: list[Cluster], least: int, most: int) -> list[Cluster]:
    """Halve the largest until there are enough; join the smallest neighbours until there are few enough."""
    while 0 < len(clusters) < least and len(largest := max(clusters, key=len)) > 1:
        at = clusters.index(largest)
        clusters[at : at + 1] = [largest[: len(largest) // 2], largest[len(largest) // 2 :]]
    share = sum(map(len, clusters)) / max(most, 1)

    def cost(n: int) -> tuple[bool, int]:
        before, after = clusters[n], clusters[n + 1]
        size = len(before) + len(after)
        return size > share or before[-1].section != after[0].section, size

    while len(clusters) > most:
        at = min(range(len(clusters) - 1), key=cost)
        clusters[at : at + 2] = [clusters[at] + clusters[at + 1]]
    return clusters
