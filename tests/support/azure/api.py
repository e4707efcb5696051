"""The stand-in's REST routes. Anything that the real service is not known to accept is refused."""

import json
import re
import uuid
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.azure.discussion import comment_count, comment_page
from tests.support.azure.links import shuffled
from tests.support.azure.project import PROJECT_ID
from tests.support.azure.rejection import Rejected
from tests.support.azure.wiki import Wiki
from tests.support.azure.wiql import run_query

_STATE_CATEGORIES = ("Proposed", "InProgress", "Completed", "Removed", "Resolved")
_IN_A_BATCH = ("bypassRules", "suppressNotifications")
_PATCH = "application/json-patch+json"


@dataclass
class Request:
    method: str
    path: str
    """Relative to the organization."""
    query: dict
    content_type: str = ""
    body: bytes = b""
    account: str = ""
    via: str = "single"
    trial: bool = False
    """An entry that is only checked, to see whether its batch can be saved whole."""

    @classmethod
    def of(cls, method, uri, content_type, body):
        url = urlsplit(uri)
        return cls(method, url.path, dict(parse_qsl(url.query)), content_type, body)

    @property
    def kind(self):
        if self.query.get("validateOnly") == "true":
            return "probe"
        if self.method == "POST" and self.path.endswith("/attachments"):
            return "upload"
        searches = self.path.endswith(("/workitemsbatch", "/wiql", "/artifacturiquery"))
        return "read" if self.method == "GET" or searches else "write"

    def json(self, content_type="application/json"):
        if self.content_type != content_type:
            raise Rejected(415, f"The request's Content-Type must be {content_type}.")
        return json.loads(self.body)


class Api:
    def __init__(self, project, newest_version, cloud):
        self.project = project
        self.newest_version = newest_version
        self.cloud = cloud
        self.has_link_query = True
        self.may_write = True
        self.may_delete = True
        self.query_lag = 0
        """A new item stays out of this many queries."""
        self.hidden = {}
        """Item id to the number of queries that will still miss it."""
        self.lag_seconds, self.now = 0, lambda: 0
        self.indexed_at = {}
        """Item id to the time from which queries find it."""
        one, flags = r"wit/workitems/(\d+)", "validateOnly bypassRules suppressNotifications"
        self.wiki, page = Wiki(), "includeContent recursionLevel"
        # Method, path, handler, whether the project must be named, and the documented query parameters.
        self._routes = [
            ("GET", "wit/workitemtypecategories", self._categories, True, ""),
            ("GET", "wit/workitemtypes", self._types, True, ""),
            ("GET", "wit/workitemtypes/([^/]+)/fields", self._fields, True, "$expand"),
            ("GET", "wit/workitemtypes/([^/]+)/states", self._states, True, ""),
            ("GET", "wit/classificationnodes/(areas|iterations)", self._nodes, True, "$depth"),
            ("GET", "work/backlogconfiguration", self._backlog_configuration, True, ""),
            ("POST", r"wit/workitems/\$([^/]+)", self._create, True, flags),
            ("GET", one, self._read_one, False, "$expand"),
            ("PATCH", one, self._update, False, flags),
            ("DELETE", one, self._delete, False, ""),
            ("GET", f"{one}/updates", self._updates, False, "$top $skip"),
            ("GET", f"{one}/comments", self._comments, True, "order continuationToken fromRevision"),
            (
                "GET",
                "wiki/wikis/([^/]+)/pages",
                self.wiki.page,
                True,
                f"path versionDescriptor.version {page}",
            ),
            ("GET", r"wiki/wikis/([^/]+)/pages/(\d+)", self.wiki.page, True, page),
            ("POST", "wit/workitemsbatch", self._read, False, ""),
            ("POST", "wit/wiql", self._wiql, True, "$top timePrecision"),
            ("POST", "wit/artifacturiquery", self._link_query, False, ""),
            ("POST", "wit/attachments", self._upload, False, "fileName uploadType areaPath"),
            ("GET", "wit/attachments/([^/]+)", self._download, False, "fileName download"),
        ]

    def answer(self, request):
        """A status, and bytes or a value to send as JSON."""
        try:
            self.check_version(request)
            scope, _, resource = request.path.partition("/_apis/")
            if scope and unquote(scope[1:]).lower() not in (self.project.name.lower(), PROJECT_ID):
                raise Rejected(404, f"TF200016: The following project does not exist: {unquote(scope[1:])}.")
            for method, pattern, handler, needs_project, parameters in self._routes:
                found = re.fullmatch(pattern, resource, re.IGNORECASE)
                known = {"api-version", *(_IN_A_BATCH if request.via == "batch" else parameters.split())}
                fits = request.method == method and request.query.keys() <= known
                if found and fits and (scope or not needs_project):
                    status = 201 if request.kind == "upload" else 200
                    return status, handler(request, *map(unquote, found.groups()))
            raise Rejected(404, f"No route for {request.method} {request.path} with {sorted(request.query)}.")
        except Rejected as rejection:
            return rejection.status, rejection.body

    def check_version(self, request):
        version, _, preview = request.query.get("api-version", "").partition("-")
        if not version:
            raise Rejected(400, "No api-version was supplied.", "VssVersionNotSpecifiedException")
        if float(version) > float(self.newest_version):
            message = f"The latest REST API version this server supports is {self.newest_version}."
            raise Rejected(400, message, "VssVersionOutOfRangeException")
        if float(version) < 7 and request.path.endswith(("/states", "/artifacturiquery")) and not preview:
            raise Rejected(400, "The -preview flag must be supplied.", "VssInvalidPreviewVersionException")

    def batch_entries(self, request):
        self.check_version(request)
        entries = request.json()
        ids = [
            next((op["value"] for op in entry["body"] if op["path"] == "/id"), "-1")
            for entry in entries
            if "/$" in entry["uri"]
        ]
        if len(entries) > 200 or any(entry["method"] != "PATCH" for entry in entries):
            raise Rejected(400, "A batch holds at most 200 PATCH requests.")
        if len(ids) != len(set(ids)):
            raise Rejected(400, "VS403357: Work items in the batch are expected to be unique.")
        return [
            replace(
                # A create is a POST when it is made alone.
                Request.of(
                    "POST" if "/$" in e["uri"] else "PATCH", e["uri"], e["headers"]["Content-Type"], b""
                ),
                body=json.dumps(e["body"]),
                via="batch",
            )
            for e in entries
        ]

    def _categories(self, request):
        categories = {}
        for type_ in self.project.process.types.values():
            categories.setdefault(type_.category, []).append({"name": type_.name})
        categories["Requirement"][1:1] = categories.get("Bug", [])
        # Basic has no Bug, and tracks defects as Issues.
        categories.setdefault("Bug", categories["Requirement"])
        return _listing(
            {"referenceName": f"Microsoft.{name}Category", "defaultWorkItemType": t[0], "workItemTypes": t}
            for name, t in categories.items()
        )

    def _types(self, request):
        return _listing(
            {"name": t.name, "isDisabled": t.disabled} for t in self.project.process.types.values()
        )

    def _type(self, name):
        if name not in self.project.process.types:
            raise Rejected(404, f"VS402323: Work item type {name} does not exist in this project.")
        return self.project.process.types[name]

    def _fields(self, request, name):
        expanded = request.query.get("$expand", "").lower() == "allowedvalues"
        return _listing(
            {
                "referenceName": reference,
                "name": re.sub("(?<=[a-z])(?=[A-Z])", " ", reference.rpartition(".")[2]),
                "alwaysRequired": rule.required and rule.listed,
                "defaultValue": rule.default,
                "allowedValues": list(map(str, rule.allowed)) if expanded else [],
            }
            for reference, rule in self._type(name).fields.items()
        )

    def _states(self, request, name):
        pairs = zip(self._type(name).states, _STATE_CATEGORIES, strict=False)
        return _listing({"name": state, "category": category} for state, category in pairs)

    def _nodes(self, request, tree):
        paths = [path.split("\\") for path in getattr(self.project, tree)]

        def node(names, depth):
            children = [node(path, depth - 1) for path in paths if path[:-1] == names] if depth else []
            shown = {
                "name": [self.project.name, *names][-1],
                "path": "\\".join(["", self.project.name, tree[:-1].title(), *names]),
                "url": "/".join(
                    [self.project.base, PROJECT_ID, "_apis/wit/classificationNodes", tree, *names]
                ),
            }
            return shown | ({"children": children} if children else {})

        return node([], int(request.query.get("$depth", 0)))

    def _backlog_configuration(self, request):
        return {"backlogFields": {"typeFields": {"Effort": self.project.process.size_field}}}

    def _create(self, request, type_name):
        if not self.may_write:
            raise Rejected(403, "TF237111: The current user cannot save work items under this area path.")
        trial = request.kind == "probe" or request.trial
        item = self.project.create(type_name, request.json(_PATCH), validate_only=trial)
        if self.query_lag and not trial:
            self.hidden[item.id] = self.query_lag
        if self.lag_seconds and not trial:
            self.indexed_at[item.id] = self.now() + self.lag_seconds
        return self._shown(item, self.project.readings.relations_in_replies)

    def _update(self, request, item_id):
        patch = request.json(_PATCH)
        item = self.project.update(int(item_id), patch, via=request.via, validate_only=request.trial)
        return self._shown(item, self.project.readings.relations_in_replies)

    def _read_one(self, request, item_id):
        return self._shown(self.project.get(int(item_id)), request.query.get("$expand") == "relations")

    def _delete(self, request, item_id):
        if not self.may_delete:
            raise Rejected(404, f"VS403145: Insufficient permissions to delete work item {item_id}.")
        self.project.delete(int(item_id))
        return {"id": int(item_id), "code": 200}

    def _updates(self, request, item_id):
        skip, top = int(request.query.get("$skip", 0)), min(int(request.query.get("$top", 200)), 200)
        return _listing(self.project.get(int(item_id)).updates[skip : skip + top])

    def _comments(self, request, item_id):
        return comment_page(self.project.get(int(item_id)), request.query, self.project.readings)

    def _read(self, request):
        asked = request.json()
        if not 0 < len(asked["ids"]) <= 200:
            raise Rejected(500, "VS403474: A read takes between 1 and 200 ids.")
        get = self.project.items.get if asked.get("errorPolicy", "").lower() == "omit" else self.project.get
        expanded = asked.get("$expand", "").lower() in ("relations", "all")
        return _listing(item and self._shown(item, expanded, "many") for item in map(get, asked["ids"]))

    def _indexed(self):
        missed = self.hidden.keys() | {id_ for id_, due in self.indexed_at.items() if self.now() < due}
        items = [item for id_, item in sorted(self.project.items.items()) if id_ not in missed]
        self.hidden = {id_: left - 1 for id_, left in self.hidden.items() if left > 1}
        return items

    def _wiql(self, request):
        top = int(request.query.get("$top", 20_000))
        return run_query(request.json()["query"], top, self.project, self._indexed())

    def _link_query(self, request):
        if not self.has_link_query:
            raise Rejected(400, "The artifact URI is not valid.")
        holders = {uri: [] for uri in request.json()["artifactUris"]}
        for item in self._indexed():
            for link in item.relations:
                holders.get(link["url"], []).append({"id": item.id})
        return {"artifactUrisQueryResult": holders}

    def _upload(self, request):
        if request.content_type != "application/octet-stream":
            raise Rejected(415, "An attachment is sent as application/octet-stream.")
        if len(request.body) > (60 if self.cloud else 4) * 2**20:
            raise Rejected(400, "TF237082: The file is larger than the maximum upload size.")
        file_id = str(uuid.uuid5(uuid.NAMESPACE_URL, str(len(self.project.files))))
        self.project.files[file_id] = request.query["fileName"], request.body
        self.project.uploaders[file_id] = request.account
        return {"id": file_id, "url": f"{self.project.base}/_apis/wit/attachments/{file_id}"}

    def _download(self, request, file_id):
        if file_id not in self.project.files:
            raise Rejected(404, f"The attachment {file_id} does not exist.")
        if self.project.uploaders.get(file_id, request.account) != request.account:
            message = "VS402330: Unauthorized Read access to the attachment under the areas."
            raise Rejected(self.project.readings.private_upload_status, message)
        return self.project.files[file_id][1]

    def _shown(self, item, with_relations, view="one"):
        fields = item.fields | {
            "System.ChangedDate": f"2026-01-01T00:00:00.{item.rev:03}Z",
            "System.CommentCount": comment_count(item, self.project.readings),
        }
        if item.parent:
            fields["System.Parent"] = item.parent
        if name := fields.get("System.AssignedTo"):
            fields["System.AssignedTo"] = {
                "displayName": name,
                "uniqueName": name,
                "imageUrl": f"?{item.rev}",
            }
        shown = {"id": item.id, "rev": item.rev, "fields": fields, "url": self.project.item_url(item.id)}
        if with_relations and item.relations:
            shown["relations"] = shuffled(item.relations, view)
        if self.cloud:
            shown["multilineFieldsFormat"] = dict.fromkeys(item.markdown, "markdown")
        return shown


def _listing(entries):
    entries = list(entries)
    return {"count": len(entries), "value": entries}
