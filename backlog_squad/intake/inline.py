"""The characters and the inline marks that differ between two saves of the same text."""

import html
import re
import unicodedata

from backlog_squad.core.text import printable

IMAGE = re.compile(r"\[image(?:: [^\[\]]*)?\]")

_CHARACTERS = {
    **dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200e\u200f\u2060\ufe0e\ufeff")),
    **dict.fromkeys([0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys(map(ord, "\r\v\f\x85\u2028\u2029"), "\n"),
    **dict.fromkeys(map(ord, "\u2010\u2011"), "-"),
    # Word's Symbol and Wingdings bullets, as they come out of a PDF or the clipboard.
    **dict.fromkeys(map(ord, "\uf0b7\uf0a7\uf0d8\uf0fc"), "•"),
    # Ligatures and full-width letters. NFKC on everything would turn m² into m2.
    **{
        code: unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0xFB00, 0xFB07), *range(0xFF01, 0xFF5F))
    },
}
# A terminal's colour codes, and a zero-width joiner that is not part of an emoji.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|(?<![\U0001f000-\U0001faff\ufe0f])\u200d")
# Each pattern stops at the next mark of its own kind, so that unclosed marks cost linear time.
_LITERAL = re.compile(r"(?<![`\\])(``[^`]+``|`[^`]+`)|\\([!-/:-@\[-`{-~])|\\(?=\n|$)")
_TARGET = r"\(((?:[^()\[\]]|\([^()\[\]]*\))*+)\)"
_IMAGE = re.compile(rf"!\[([^\[\]]*)\]{_TARGET}|!\[\[([^\[\]]*)\]\]|<img\b[^<>]*>")
_LINK = re.compile(rf"\[((?:[^\[\]]|\[[^\[\]]*\])*+)\]{_TARGET}")
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|em|strong|span|font|div|center|sub|sup|small|mark|ins|code|kbd|details|summary|ul|ol)"
    r"(?:\s[^<>]*)?/?>|<!--\s*-->"
)
_BREAK = re.compile(r"<(?:br|li) ?/?>|</li>", re.IGNORECASE)
_EMPHASIS = re.compile(
    r"(?<![\w*])\*(?=[^\s*./])([^*]+)(?<=\S)\*(?![\w*])|(?<!\w)_(?=\S)([^_]+)(?<=\S)_(?!\w)"
)
_BOLD = re.compile(r"(?<!\d)\*\*((?:[^*]|\*(?!\*))++)\*\*|(?<!\w)__(?![a-z]+__)([^_]+)__(?!\w)")
_ENTITY = re.compile(r"&#?\w{1,10};")
_HELD = re.compile("\0(\\d+)\0")


def clean(text: str) -> str:
    shown = _INVISIBLE.sub("", text).replace("\r\n", "\n").translate(_CHARACTERS)
    return unicodedata.normalize("NFC", printable(shown))


def plain(markdown: str) -> str:
    """As a reader sees it. Code spans keep their backticks and links their web address."""
    held: list[str] = []

    def hold(found: re.Match[str]) -> str:
        held.append(found[1] or found[2] or "")
        return f"\0{len(held) - 1}\0"

    text = _LINK.sub(_link, _IMAGE.sub(_image, _LITERAL.sub(hold, markdown)))
    text = _TAG.sub("", _BREAK.sub("\n", text))
    for marks in (_BOLD, _EMPHASIS):
        text = marks.sub(lambda found: found[1] or found[2], text)
    text = _ENTITY.sub(lambda found: clean(html.unescape(found[0])), text)
    text = _HELD.sub(lambda found: held[int(found[1])], text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def sole_link(markdown: str) -> str:
    """The address, if the text is one link and nothing else."""
    found = _LINK.fullmatch(markdown.strip("*"))
    return found[2].split(" ")[0] if found and _link(found) != found[0] else ""


def _image(found: re.Match[str]) -> str:
    name = found[1] or found[3]
    return f"[image: {name}]" if name else "[image]"


def _link(found: re.Match[str]) -> str:
    text, target = found[1], found[2].split(" ")[0]
    if target.startswith(("http://", "https://")):
        return text if text == target else f"{text} ({target})"
    # "[RF01](Login)" is a label with its name, not a link.
    return text if not target or re.search("[#/.:]", target) else found[0]


def is_struck(text: str) -> bool:
    """Whether every word is struck out."""
    parts = text.split("~~")
    return len(parts) > 1 and len(parts) % 2 == 1 and not re.search(r"\w", "".join(parts[::2]))
