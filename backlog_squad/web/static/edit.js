// The dialogs that edit an item and drop it.

import { send } from "./api.js";
import { confirmLoss, dialog, field } from "./dom.js";
import { entries } from "./spec.js";
import { capital, topicPath } from "./state.js";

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
