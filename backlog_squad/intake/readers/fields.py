"""Word's fields. What counts is the value that Word last showed, never the instruction."""

import re
from collections import Counter
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from backlog_squad.intake.readers.counting import whole
from backlog_squad.intake.readers.package import child, is_on, value
from backlog_squad.intake.readers.reading import Reading

_ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
_SHOW_A_VALUE = {
    "REF",
    "DOCPROPERTY",
    "DOCVARIABLE",
    "MERGEFIELD",
    "INCLUDETEXT",
    "STYLEREF",
    "LISTNUM",
    "EQ",
}
_SHOW_A_VALUE |= {"AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "SYMBOL", "QUOTE"}
_DEEPEST = 50


@dataclass
class _Field:
    form: Element | None
    instruction: list[str] = field(default_factory=list)
    arguments: list[str] | None = None
    """Known once the instruction has ended and the value begun."""
    link: str = ""
    has_value: bool = False


class Fields:
    """The fields that are open. They nest, and one can span many paragraphs."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._open: list[_Field] = []
        self._sequences: Counter[str] = Counter()

    @property
    def link(self) -> str:
        return next((found.link for found in self._open if found.link), "")

    def apart(self) -> "Fields":
        """For a note or a text box, where sequences count on."""
        fields = Fields(self._reading)
        fields._sequences = self._sequences
        return fields

    def mark(self, mark: Element) -> str:
        """Takes one of the three marks that a complex field is written between."""
        if mark.get("fldCharType") == "end":
            return self.end()
        if mark.get("fldCharType") == "begin":
            self.begin(mark.find("ffData"))
        else:
            self.separate()
        return ""

    def begin(self, form: Element | None = None) -> None:
        if len(self._open) >= _DEEPEST:
            raise ValueError("fields are never closed")
        self._open.append(_Field(form))

    def instruct(self, text: str) -> None:
        if self._open:
            self._open[-1].instruction.append(text)

    def separate(self) -> None:
        if self._open and (last := self._open[-1]).arguments is None:
            words = [quoted or bare for quoted, bare in _ARGUMENT.findall("".join(last.instruction))]
            last.arguments = words = [*words, "", "", ""]
            if words[0].upper() == "HYPERLINK":
                last.link = f"#{words[2]}" if words[1] == "\\l" else words[1]

    def shows(self) -> bool:
        """Whether text at this point is seen. The value of a field inside an instruction is not."""
        for found in self._open:
            found.has_value = found.arguments is not None
        return all(found.has_value for found in self._open)

    def end(self) -> str:
        """What Word would show for a field that was saved with no value."""
        self.separate()
        if not self._open:
            return ""
        last = self._open.pop()
        name, subject, *switches = last.arguments or []
        if name.upper() == "SEQ":
            self._sequences[subject] += "\\c" not in switches
            if "\\r" in switches:
                self._sequences[subject] = whole(switches[switches.index("\\r") + 1], 1)
        if last.has_value:
            return ""
        if name.upper() == "SEQ" and "\\h" not in switches:
            digits = switches[switches.index("\\#") + 1].count("0") if "\\#" in switches else 1
            return str(self._sequences[subject]).zfill(digits)
        if name.upper() in _SHOW_A_VALUE:
            self._reading.skip("field")
        return _choice(last.form)

    def end_paragraph(self) -> None:
        """An instruction that is never closed must not hide the rest of the document."""
        self._open = [found for found in self._open if found.arguments is not None]


def _choice(form: Element | None) -> str:
    if (box := child(form, "checkBox")) is not None:
        state = box.find("checked")
        return "☒" if is_on(box.find("default") if state is None else state) else "☐"
    if (menu := child(form, "ddList")) is not None:
        at = whole(value(menu, "result"), 0)
        return "".join(value(entry) for entry in menu.findall("listEntry")[at : at + 1])
    return ""
