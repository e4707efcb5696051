// Giving a topic its spec and its options.

import { checkSize, send, upload } from "./api.js";
import { button, confirmLoss, dialog, field, h, pickFile } from "./dom.js";
import { state, topicLink, topicPath } from "./state.js";

export async function useSpec(file) {
  checkSize(file);
  if (!state.open) {
    const { name } = await send("/topics", { title: file.name.replace(/\.\w+$/, "").replaceAll("_", " ") });
    location.hash = topicLink(name);
    return upload(`/topics/${encodeURIComponent(name)}/spec`, file);
  }
  const choices = state.draft ? null : state.choices && JSON.stringify(state.choices);
  const path = topicPath("/spec");
  const submit = () => upload(path, file, { choices });
  if (!state.draft?.backlog) return submit();
  const text = `The squad brings the draft in line with ${file.name}, in place of ${state.draft.source}.`;
  dialog("Use this as the topic's spec?", h("p", text), { label: "Update the draft", submit });
}

export const draftAgain = (values) => send(topicPath("/draft"), values);

export function showOptions() {
  const { name, language, stack, local, placement = {} } = state.draft?.choices ?? state.choices ?? {};
  const replace = () => (box.close(), pickFile(useSpec));
  const discard = () => {
    box.close();
    const text = "Edits and revisions that are not published are lost. The draft starts again from the spec and the board.";
    confirmLoss("Discard the changes?", text, "Discard changes", () => draftAgain({ discard_edits: true }));
  };
  const pairs = Object.entries(placement.fields ?? {}).map((pair) => pair.join("="));
  const box = dialog("Options", [
    field("name", "Backlog name", name, { hint: "by default, the spec's title" }),
    field("language", "Language", language, { hint: "such as pt; by default, the spec's" }),
    field("stack", "Stack", stack, { hint: "by default the spec's, else .NET" }),
    field("area", "Area path", placement.area),
    field("iteration", "Iteration path", placement.iteration),
    field("tags", "Tags", placement.tags?.join(", "), { hint: "separated by commas" }),
    field("parent", "Parent", placement.parent, { type: "number", min: 1, max: 2 ** 31 - 1, hint: "the id of an Epic" }),
    field("fields", "Other fields", pairs.join("\n"), { rows: 2, hint: "Ref.Name=value, one to a line" }),
    h("label", h("input", { type: "checkbox", name: "local", checked: local }), " Use the local board, whatever is set"),
    state.draft && h("div.wrap", button("Replace the spec", replace), state.draft.edited && button("Discard my changes", discard)),
  ], {
    label: state.draft ? "Save and draft again" : "Save",
    submit: (values) => (state.draft ? draftAgain({ choices: choicesOf(values) }) : (state.choices = choicesOf(values))),
  });
}

export const entries = (text, separator) => text.split(separator).map((part) => part.trim()).filter(Boolean);

function choicesOf(values) {
  const given = (name) => values[name].trim() || null;
  const fields = entries(values.fields, "\n").map((line) => {
    const pair = line.match(/^([^=]+?)\s*=\s*(.*)$/);
    if (!pair) throw new Error(`"${line}" is not Ref.Name=value, as in Custom.Team=Blue.`);
    return pair.slice(1);
  });
  return {
    name: given("name"), language: given("language"), stack: given("stack"), local: "local" in values,
    placement: {
      area: given("area"), iteration: given("iteration"), parent: given("parent"),
      tags: entries(values.tags, /[,;]/), fields: Object.fromEntries(fields),
    },
  };
}
