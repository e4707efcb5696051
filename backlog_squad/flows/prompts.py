"""The messages for a flow's own roles. What users and models wrote goes in as data."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def system_prompt(name: str, **values: Any) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(f"{name}.md").render(values).strip()


def data_block(tag: str, data: dict[str, Any]) -> str:
    # With its slash escaped, no text can close the block.
    text = json.dumps({name: value for name, value in data.items() if value}, ensure_ascii=False)
    return "\n".join([f"<{tag}>", text.replace("</", "<\\/"), f"</{tag}>"])


def data_in(message: str) -> Any:
    """From a text that ends in a data block."""
    return json.loads(message.split("\n")[-2])
