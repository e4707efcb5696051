"""A Word equation on one line, as a person would type it: (a+b)/2, x^2, √(n)."""

from xml.etree.ElementTree import Element

from backlog_squad.intake.readers.package import child
from backlog_squad.intake.readers.runs import grouped, side_by_side

_SEPARATORS = {"m_m": "; ", "m_mr": ", ", "m_eqArr": "; ", "m_oMathPara": "; "}


def equation(element: Element | None) -> str:
    if element is None or element.tag in ("del", "moveFrom") or element.tag.endswith("Pr"):
        return ""

    def part(name: str) -> str:
        return equation(element.find(f"m_{name}"))

    def sign(name: str, default: str) -> str:
        found = child(element, f"{element.tag}Pr", f"m_{name}")
        return default if found is None else found.get("val", "")

    def scripts(below: str = "sub", above: str = "sup") -> str:
        return "".join(
            mark + grouped(term) for mark, term in (("_", part(below)), ("^", part(above))) if term
        )

    match element.tag.removeprefix("m_"):
        case "t":
            return element.text or ""
        case "f":
            return f"{_factor(part('num'))}/{_factor(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return grouped(part("e")) + scripts()
        case "sPre":
            return f"{scripts()} {part('e')}"
        case "limLow" | "limUpp":
            return f"{part('e')}{'_' if element.tag == 'm_limLow' else '^'}{grouped(part('lim'))}"
        case "rad":
            return f"({part('e')})^(1/{_factor(degree)})" if (degree := part("deg")) else f"√({part('e')})"
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {grouped(part('e'))}"
        case "func":
            return f"{part('fName')} {grouped(part('e'))}"
        case "d":
            terms = sign("sepChr", "|").join(map(equation, element.findall("m_e")))
            return sign("begChr", "(") + terms + sign("endChr", ")")
        case "acc" | "bar":
            return grouped(part("e")) + sign("chr", "\u0302" if element.tag == "m_acc" else "\u0305")
    parts = [(one.tag, term) for one in element if (term := equation(one))]
    if separator := _SEPARATORS.get(element.tag):
        return separator.join(term for _, term in parts)
    # Beside other terms, a fraction needs the brackets that its bar stood for.
    return side_by_side([f"({term})" if tag == "m_f" and len(parts) > 1 else term for tag, term in parts])


def _factor(term: str) -> str:
    """In 1/2a, the a would seem to stand above the bar."""
    return f"({term})" if term[:1].isdigit() and term[-1:].isalpha() and term.isalnum() else grouped(term)
