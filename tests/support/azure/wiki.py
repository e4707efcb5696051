"""The stand-in's wiki. Sub-pages come unsorted and with no id or text, as Microsoft's examples show."""

from tests.support.azure.rejection import Rejected

NAME = "Shop.wiki"


class Wiki:
    def __init__(self):
        self.branches = {"wikiMaster": {"/": ""}}
        self.readable = True

    def add(self, path, content, branch="wikiMaster"):
        """Gives the page's id. Pages are shown in the order that they were added."""
        pages = self.branches.setdefault(branch, {"/": ""})
        pages[path] = content
        return list(pages).index(path)

    def page(self, request, wiki, id_=None):
        if not self.readable:
            raise Rejected(401, "TF400813: The user is not authorized to access this resource.")
        pages = self.branches.get(request.query.get("versionDescriptor.version", "wikiMaster"), {})
        path = dict(enumerate(pages)).get(int(id_)) if id_ else request.query.get("path", "/")
        if wiki != NAME or path not in pages:
            raise Rejected(404, f"Wiki page '{path}' could not be found.", "WikiPageNotFoundException")

        def listed(path, depth):
            below = [other for other in pages if other != "/" and (other.rpartition("/")[0] or "/") == path]
            sub_pages = [listed(other, depth - 1) for other in sorted(below)] if depth else []
            return {"path": path, "order": list(pages).index(path), "subPages": sub_pages}

        depth = {"oneLevel": 1, "full": 99}.get(request.query.get("recursionLevel"), 0)
        content = pages[path] if request.query.get("includeContent") == "true" else ""
        return listed(path, depth) | {"id": list(pages).index(path), "content": content}
