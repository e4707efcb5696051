// The selected item, in full.

import { address } from "./composer.js";
import { $, badge, button, draw, h, kind, prose } from "./dom.js";
import { dropItem, editItem } from "./edit.js";
import { capital, state, update } from "./state.js";
import { markSelection, reveal } from "./tree.js";

const WRITER = { feature: "mimi", story: "givaldo", task: "jaiminho" };

export function findingEntry({ kind, message, keys }, linked) {
  const items = linked ? keys.filter((key) => state.items.has(key)) : [];
  return h("div.entry", h("p", badge(kind.replace("_", " "), kind), " ", message),
    items.map((key) => h("p", button(state.items.get(key).title, () => reveal(key), "link"))));
}

export function drawItem() {
  const item = state.tab === "backlog" && state.items.get(state.selected.at(-1));
  $("item").hidden = !item;
  draw($("item"), [item?.key, state.version], () => item && details(item));
  markSelection();
}

function details(item) {
  const { key, on_board: placed, can_edit: editable } = item;
  const writer = WRITER[item.type];
  const block = (title, value) => value && [h("h3", title), h("pre", value)];
  $("item").scrollTop = 0;
  return [
    h("div.bar", kind(item.type), h("h2", item.title), button("Close", () => update({ selected: [] }), "quiet")),
    h("div.wrap.hint", h("code", key), item.requirement_ids.map((id) => badge(id, "changed")),
      item.priority && h("span", `Priority ${item.priority}`),
      item.depends_on.length > 0 && h("span", `Depends on ${item.depends_on.join(", ")}`),
      !editable && badge(item.status === "active" ? item.standing : item.status, "dropped"),
      /^https?:\/\//.test(placed?.url) && h("a", { href: placed.url, target: "_blank", rel: "noreferrer" }, `Open #${placed.id} on the board`)),
    editable && h("div.wrap", button("Edit", () => editItem(item)), button(`Ask ${capital(writer)}`, () => address(writer)), button("Drop", () => dropItem(item))),
    state.draft.backlog.findings.filter((finding) => finding.keys.includes(key)).map((finding) => findingEntry(finding)),
    prose(item.description),
    block("Acceptance criteria", item.criteria),
    block("Contract", item.contract),
    block("Files to change", item.files.join("\n")),
    block("Files to add", item.new_files.join("\n")),
    block("Definition of done", item.done.join("\n")),
  ];
}
