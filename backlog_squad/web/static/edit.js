// The dialogs that edit an item and drop it.

import { send } from "./api.js";
import { confirmLoss, dialog, field } from "./dialog.js";
import { entries } from "./spec.js";
import { state, topicPath } from "./state.js";
import { fieldName, t, typeName } from "./words.js";

const text = { write: (value) => `${value ?? ""}`, read: (typed) => typed };
const number = { ...text, read: (typed) => (typed ? Number(typed) : null) };
const ids = { write: (value) => value.join(", "), read: (typed) => entries(typed, /[,;]/) };
const lines = { write: (value) => value.join("\n"), read: (typed) => entries(typed, "\n") };
const ANY = ["feature", "story", "task"];
const fieldsOf = (type) => [
  ["title", text, ANY, { required: true }],
  ["description", text, ANY, { rows: 7 }],
  ["criteria", text, ["story"], { rows: 8, hint: "Gherkin" }],
  ["contract", text, ["story"], { rows: 3 }],
  ["requirement_ids", ids, ["feature", "story"], { hint: t("separated by commas") }],
  ["depends_on", ids, ["story"], { hint: t("Story keys or requirement ids") }],
  ["estimate", number, ["story"], { type: "number", step: "any", hint: t("in points") }],
  ["priority", number, ["feature", "story"], { type: "number", min: 1, max: 4, hint: t("1 to 4") }],
  ["assumptions", lines, ["feature", "story"], { rows: 2, hint: t("one to a line") }],
  ["questions", lines, ["feature", "story"], { rows: 2, hint: t("one to a line") }],
].filter(([, , types]) => types.includes(type));

export function editItem(item) {
  const path = topicPath(`/items/${item.key}`);
  const fields = fieldsOf(item.type);
  const controls = fields.map(([name, form, , options]) => field(name, fieldName(name), form.write(item[name]), options));
  dialog(t("Edit {type}", { type: typeName(item.type) }), controls, {
    label: t("Save"),
    keep: `edit ${state.open.id} ${item.stamp}`,
    submit: (values) => {
      const changed = fields.filter(([name, form]) => values[name] !== form.write(item[name]));
      const edit = Object.fromEntries(changed.map(([name, form]) => [name, form.read(values[name])]));
      return send(path, { stamp: item.stamp, fields: edit }, "PATCH");
    },
  });
}

export function dropItem(item) {
  const path = topicPath(`/items/${item.key}`);
  const drop = () => send(path, { stamp: item.stamp }, "DELETE");
  if (item.adopted) {
    return confirmLoss(t("Drop this match?"), [
      t('"{title}" stays on the board as its authors wrote it, and no longer counts for any requirement.', item),
      item.type === "feature" && t("What the squad drafted under it leaves the draft."),
    ], t("Drop it"), drop);
  }
  return confirmLoss(t("Drop this {type}?", { type: typeName(item.type) }), [
    item.type === "task" ? t('"{title}" will leave the draft.', item) : t('"{title}" and all that is under it will leave the draft.', item),
    item.on_board && t("Publishing will mark it obsolete on the board."),
  ], t("Drop it"), drop);
}
