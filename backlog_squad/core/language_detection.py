"""Which language a text is in."""

import re
from functools import cache, lru_cache
from pathlib import Path

from langdetect import DetectorFactory, LangDetectException
from langdetect.detector_factory import PROFILES_DIRECTORY

_USUAL = ("en", "pt", "es", "fr", "de", "it")
"""Those whose specs intake can read. All of the library's 55 would take ten times as long to load, and
mistake a short spec for a neighbour such as Catalan."""

_PROSE_WORD = re.compile(r"(?<![\w/.@{-])[^\W\d_]+(?![\w/@}]|[.-]\w)")
"""Ids, paths and field names are in English in any spec."""
_SAMPLES, _SAMPLE_WORDS = 25, 40


@lru_cache(maxsize=4)
def language_of(text: str, also: str = "en") -> str:
    """English when nothing speaks for another. `also` names one more language that it may be in."""
    words = _PROSE_WORD.findall(text)
    detector = _detectors(frozenset((*_USUAL, also))).create()
    # From all through the text, since a cover page or an annex may be in another language.
    starts = range(0, len(words), max(_SAMPLE_WORDS, len(words) // _SAMPLES))
    detector.append(" ".join(word for at in starts for word in words[at : at + _SAMPLE_WORDS]).lower())
    try:
        found: str = detector.detect()
    except LangDetectException:
        return "en"
    return "en" if found == detector.UNKNOWN_LANG else found


@cache
def _detectors(languages: frozenset[str]) -> DetectorFactory:
    profiles = sorted(path for path in Path(PROFILES_DIRECTORY).iterdir() if path.name in languages)
    factory = DetectorFactory()
    factory.load_json_profile([path.read_text(encoding="utf-8") for path in profiles])
    # It samples the text at random.
    factory.set_seed(0)
    return factory
