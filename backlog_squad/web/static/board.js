// How the published backlog fares on the board: each requirement's state, and the open conflicts.

import { get, send } from "./api.js";
import { badge, button, empty, h } from "./dom.js";
import { state, topicPath, update } from "./state.js";
import { sideBySide } from "./versions.js";
import { plural, t, wordFor } from "./words.js";

const STATES = ["uncovered", "todo", "doing", "done"];

/** The board is read when asked, since each reading costs requests. */
export async function readBoard() {
  const reading = { reading: true };
  update({ board: reading });
  const board = await get(topicPath("/board")).catch((error) => ({ problem: error.message }));
  if (state.board === reading) update({ board });
}

export function boardView() {
  if (!state.draft.on_board) return empty(t("Not published yet"), t("Once it is, this shows which requirements are done, and any conflicts."));
  const { reading, problem, requirements, features, conflicts } = state.board ?? {};
  const refresh = button(t("Read the board again"), readBoard);
  if (reading) return h("div.bar", h("span.spinner"), t("Reading the board…"));
  if (!requirements) return [problem && h("p.note.bad.text", problem), refresh];
  const among = (wanted) => requirements.filter((each) => each.state === wanted);
  return [
    h("div.wrap", STATES.map((each) => badge(`${wordFor(each)}: ${among(each).length}`, each)), refresh),
    conflicts.length > 0 && h("h3", plural("{n} conflict", "{n} conflicts", conflicts.length)),
    conflicts.map(conflictEntry),
    h("h3", "Features"),
    features.map(featureEntry),
    h("h3", t("Requirements")),
    requirements.map(({ id, text, state: stage, stories }) => h("div.change.bar",
      h("strong", id), h("span.grow.clip", { title: text }, text), h("span.hint", stories.map((each) => `#${each}`).join(" ")), badge(wordFor(stage), stage))),
  ];
}

const featureEntry = ({ title, points, points_done }) => h("div.change",
  h("div.bar", h("span.grow.clip", { title }, title ?? t("Under no Feature")), points > 0 && h("span.hint", t("{done} of {total} points done", { done: points_done, total: points }))),
  points > 0 && h("progress", { value: points_done, max: points, "aria-label": title }));

function conflictEntry({ id, title, fields, stamp }) {
  const path = topicPath(`/conflicts/${id}`);
  const choose = (choice) => () => send(path, { stamp, choice }).finally(readBoard);
  return h("div.entry", h("strong", `#${id} ${title}`),
    sideBySide(fields, t("On the board")),
    h("p.hint", t("Either choice is written to the board now. Replaced text is kept in a comment.")),
    h("div.wrap", button(t("Keep the board's"), choose("keep")), button(t("Use the squad's"), choose("replace"))));
}
