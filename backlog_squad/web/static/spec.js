// Giving a topic its spec and its options.

import { checkSize, send, upload } from "./api.js";
import { checkbox, confirmLoss, dialog, field } from "./dialog.js";
import { button, h, pickFile } from "./dom.js";
import { state, topicLink, topicPath } from "./state.js";
import { recall, remember } from "./typed.js";
import { t } from "./words.js";

// Until a topic has a spec, the server has nowhere to keep its options.
const earlyChoices = () => `choices ${state.open.id}`;

/** It asks first where the file would replace a spec, or was only dropped and would go to a model. */
export async function useSpec(file, { dropped = false } = {}) {
  checkSize(file);
  const { model } = state.table;
  const path = state.open && topicPath("/spec");
  const choices = state.open && !state.draft && recall(earlyChoices());
  const submit = async () => {
    if (path) await upload(path, file, { choices: choices ? JSON.stringify(choices) : null });
    else location.hash = topicLink(await upload("/specs", file));
  };
  const replacing = state.draft?.backlog;
  if (!replacing && !(dropped && model)) return submit();
  dialog(replacing ? t("Use this as the topic's spec?") : t("Draft a backlog from {name}?", file), [
    replacing && h("p", file.name === state.draft.source
      ? t("The squad brings the draft in line with this version of {name}.", file)
      : t("The squad brings the draft in line with {name}, in place of {source}.", { name: file.name, source: state.draft.source })),
    model && h("p", t("Its text is sent to {model}.", { model })),
  ], { label: replacing ? t("Update the draft") : t("Draft it"), submit });
}

export const draftAgain = (values) => send(topicPath("/draft"), values);

export function showOptions() {
  const { draft } = state;
  const key = earlyChoices();
  const { name, language, stack, adopt, local, placement = {} } = draft?.choices ?? recall(key) ?? {};
  const replace = () => (box.close(), pickFile(useSpec));
  const discard = () => {
    box.close();
    const text = t("Edits, revisions and answers that are not published are lost. The draft starts again from the spec and the board.");
    confirmLoss(t("Discard the changes?"), text, t("Discard changes"), () => draftAgain({ discard_edits: true }));
  };
  const unlessPublished = (options, standing) => (draft?.on_board ? { readonly: true, placeholder: standing, hint: t("fixed once published") } : options);
  const pairs = Object.entries(placement.fields ?? {}).map((pair) => pair.join("="));
  const box = dialog(t("Options"), [
    field("name", t("Backlog name"), name, unlessPublished({ hint: t("by default, the spec's title") }, draft?.backlog?.name)),
    field("language", t("Language"), language, unlessPublished({ hint: t("such as pt; by default, the spec's") }, draft?.backlog?.language)),
    draft?.on_board && h("p.note", t("The options below apply to new items only. What is on the board stays where it is.")),
    field("stack", t("Stack"), stack, { hint: t("by default the spec's, else .NET") }),
    field("area", t("Area path"), placement.area),
    field("iteration", t("Iteration path"), placement.iteration),
    field("tags", t("Tags"), placement.tags?.join(", "), { hint: t("separated by commas") }),
    field("parent", t("Parent"), placement.parent, { type: "number", min: 1, max: 2 ** 31 - 1, hint: t("the id of an Epic") }),
    field("fields", t("Other fields"), pairs.join("\n"), { rows: 2, hint: t("Ref.Name=value, one to a line") }),
    checkbox("adopt", t("Adopt"), adopt, t("take in what people wrote under the parent, else in the area")),
    checkbox("local", t("Use the local board"), local, t("whatever is set")),
    draft && h("div.wrap", button(t("Replace the spec"), replace), draft.edited && button(t("Discard my changes"), discard)),
  ], {
    label: draft ? t("Save and draft again") : t("Save"),
    keep: `options ${state.open.id}`,
    submit: async (values) => {
      const choices = choicesOf(values);
      if (draft) await draftAgain({ choices });
      else remember(key, await send("/choices", { choices }));
    },
  });
}

export const entries = (text, separator) => text.split(separator).map((part) => part.trim()).filter(Boolean);

function choicesOf(values) {
  const given = (name) => values[name].trim() || null;
  const fields = entries(values.fields, "\n").map((line) => {
    const pair = line.match(/^([^=]+?)\s*=\s*(.*)$/);
    if (!pair) throw new Error(t('"{line}" is not Ref.Name=value, as in Custom.Team=Blue.', { line }));
    return pair.slice(1);
  });
  return {
    name: given("name"), language: given("language"), stack: given("stack"), adopt: "adopt" in values, local: "local" in values,
    placement: {
      area: given("area"), iteration: given("iteration"), parent: given("parent"),
      tags: entries(values.tags, /[,;]/), fields: Object.fromEntries(fields),
    },
  };
}
