// Two texts of one item, side by side, and the choice between them.

import { send } from "./api.js";
import { dialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { state, topicPath } from "./state.js";
import { fieldName, t } from "./words.js";

const linesOf = (text) => text.split("\n");

/** The lines that the other side lacks are marked. */
function side(heading, text, other) {
  const shared = new Set(linesOf(other));
  return h("div", h("strong", heading), h("pre", linesOf(text).map((line) => h(shared.has(line) ? "span" : "mark", line || " "))));
}

export const sideBySide = (fields, personHeading) => fields.map(({ field, person, squad }) => [
  h("h3", fieldName(field)),
  h("div.sides", side(personHeading, person, squad), side(t("The squad's"), squad, person)),
]);

/** A hand edit that the squad would have written over. */
export function compareRewrite({ key, fields }) {
  const { title, stamp } = state.items.get(key);
  const path = topicPath(`/items/${key}/version`);
  const box = dialog(title, [
    h("p", t("You edited this, and the squad has revised it since. Yours stays until you choose. If you keep it, check that it states today's rules.")),
    sideBySide(fields, t("Yours")),
  ], { label: t("Use the squad's"), careful: true, style: "", submit: () => send(path, { stamp, choice: "replace" }) });
  const keep = () => (box.close(), send(path, { stamp, choice: "keep" }));
  box.classList.add("wide");
  box.querySelector("footer").append(button(t("Keep mine"), keep));
}
