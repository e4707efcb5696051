// The selected item: reading it, editing it and dropping it.

import { send } from "./api.js";
import { address } from "./composer.js";
import { $, badge, button, confirmLoss, dialog, draw, field, h, kind, prose } from "./dom.js";
import { entries } from "./spec.js";
import { capital, state, topicPath, update } from "./state.js";
import { markSelection, reveal } from "./tree.js";

const WRITER = { feature: "mimi", story: "givaldo", task: "jaiminho" };
const text = { write: (value) => `${value ?? ""}`, read: (typed) => typed };
const number = { ...text, read: (typed) => (typed ? Number(typed) : null) };
const ids = { write: (value) => value.join(", "), read: (typed) => entries(typed, /[,;]/) };
const lines = { write: (value) => value.join("\n"), read: (typed) => entries(typed, "\n") };
const ANY = ["feature", "story", "task"];
const FIELDS = [
  ["title", "Title", text, ANY, { required: true }],
  ["description", "Description", text, ANY, { rows: 7 }],
  ["criteria", "Acceptance criteria", text, ["story"], { rows: 8, hint: "Gherkin" }],
  ["contract", "Contract", text, ["story"], { rows: 3 }],
  ["requirement_ids", "Requirements", ids, ["feature", "story"], { hint: "separated by commas" }],
  ["depends_on", "Depends on", ids, ["story"], { hint: "Story keys or requirement ids" }],
  ["estimate", "Points", number, ["story"], { type: "number", step: "any" }],
  ["priority", "Priority", number, ["feature", "story"], { type: "number", min: 1, max: 4, hint: "1 to 4" }],
  ["assumptions", "Assumptions", lines, ["feature", "story"], { rows: 2, hint: "one to a line" }],
  ["questions", "Open questions", lines, ["feature", "story"], { rows: 2, hint: "one to a line" }],
];

export const isEditable = (item) => item.status === "active" && item.standing === "open";

export function editItem(item) {
  const path = topicPath(`/items/${item.key}`);
  const fields = FIELDS.filter(([, , , types]) => types.includes(item.type));
  const controls = fields.map(([name, label, form, , options]) => field(name, label, form.write(item[name]), options));
  dialog(`Edit ${capital(item.type)}`, controls, {
    label: "Save",
    submit: (values) => {
      const changed = fields.filter(([name, , form]) => values[name] !== form.write(item[name]));
      const edit = Object.fromEntries(changed.map(([name, , form]) => [name, form.read(values[name])]));
      return send(path, { stamp: item.stamp, fields: edit }, "PATCH");
    },
  });
}

export function dropItem({ key, type, title, stamp, on_board }) {
  const path = topicPath(`/items/${key}`);
  const warning = `"${title}"${type === "task" ? "" : " and all that is under it"} will leave the draft.`;
  const fate = on_board ? " Publishing will mark it obsolete on the board." : "";
  confirmLoss(`Drop this ${capital(type)}?`, warning + fate, "Drop it", () => send(path, { stamp }, "DELETE"));
}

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
  const { key, on_board: placed } = item;
  const editable = isEditable(item);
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
  ];
}
