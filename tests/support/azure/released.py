"""The board that the first release left on the stand-in, with the example spec and a scripted model."""

import base64
import gzip
import json
from pathlib import Path

from tests.support.azure.links import OTHER_END
from tests.support.azure.project import WorkItem

_FIXTURE = Path(__file__).parents[2] / "fixtures" / "v1" / "azure.json.gz"


def fill_as_version_1(azure):
    """Gives the spec that it was made from."""
    saved = json.loads(gzip.decompress(_FIXTURE.read_bytes()).decode().replace("{organization}", azure.url))
    project = azure.project
    project.files = {
        id_: (name, base64.b64decode(content)) for id_, (name, content) in saved["files"].items()
    }
    project.items.update({item["id"]: WorkItem(**item) for item in saved["items"]})
    project.last_id = max(project.items)
    for item in project.items.values():
        for link in (link for link in item.relations if link["rel"] not in OTHER_END):
            link["attributes"]["id"] = project.new_link_id()
    return saved["spec"]
