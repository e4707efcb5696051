// The squad's questions, answered in place, and what has been decided.

import { send } from "./api.js";
import { dialog, field } from "./dialog.js";
import { attempt, badge, button, empty, h } from "./dom.js";
import { state, topicPath } from "./state.js";
import { forget, remembering } from "./typed.js";
import { t, wordFor } from "./words.js";

export const myName = () => localStorage.getItem("name") ?? "";
export const nameField = () => field("author", t("Your name"), myName(), { required: true, maxlength: 200, autocomplete: "name", hint: t("shown with the decision, also on the board") });

/** The name is asked for once in each browser. */
export async function signed(decide) {
  if (myName()) return decide(myName());
  dialog(t("Who decides?"), nameField(), { label: t("Save the answer"), submit: ({ author }) => signAs(author, decide) });
}

async function signAs(author, decide) {
  await decide(author);
  localStorage.setItem("name", author);
}

export function questionList(linkTo) {
  const { questions, decisions, findings } = state.draft.backlog;
  const assumptions = findings.filter(({ kind }) => kind === "assumption");
  if (!questions.length && !decisions.length && !assumptions.length) {
    return empty(t("No open questions"), t("What the squad could not tell from the spec is listed here."));
  }
  return [
    questionForm(questions, linkTo),
    decisions.length > 0 && h("h3", t("Decided")),
    decisions.map(decisionEntry),
    assumptions.length > 0 && h("h3", t("Assumptions")),
    assumptions.map(({ kind, message, keys }) => h("div.entry", h("p", badge(wordFor(kind), kind), " ", message), keys.map(linkTo))),
  ];
}

/** One form for them all, since the squad then revises once for all the answers. */
export function questionForm(questions, linkTo) {
  const [path, topic] = [topicPath("/answers"), state.open.id];
  const keyOf = (id) => `answer ${topic} ${id}`;
  const entry = ({ id, text, key }) => {
    const label = t("Answer to {id}", { id });
    const input = h("input", { id: `answer-${id}`, name: id, maxlength: 4000, autocomplete: "off", placeholder: label, "aria-label": label });
    return h("div.entry", h("p", badge(id, "question"), " ", text), linkTo?.(key), remembering(keyOf(id), input));
  };
  const save = attempt(({ target }) => {
    const typed = [...new FormData(target)].filter(([, text]) => text.trim());
    if (!typed.length) throw new Error(t("Type an answer first."));
    return signed(async (author) => {
      await send(path, { texts: Object.fromEntries(typed), author });
      for (const [id] of typed) forget(keyOf(id));
    });
  });
  return questions.length > 0 && h("form", { onsubmit: (event) => (event.preventDefault(), save(event)) },
    questions.map(entry), h("div.in-reach", h("button.primary", t("Save, and have the squad revise"))));
}

export function decisionEntry({ id, question, text, author, date, in_doubt, requirement_ids }) {
  return h("div.entry",
    h("p", badge(id, "good"), " ", h("span.hint", question)),
    h("p.text", text),
    in_doubt && h("p.note", t("The spec has changed since this was decided. Answer again, to confirm it or to replace it.")),
    h("div.bar", h("span.grow.hint", t("Decided by {author} on {date}", { author, date })),
      (question || (in_doubt && requirement_ids.length > 0)) && button(t("Answer again"), () => decide(id, question, text), "link")));
}

/** `id` is a question's or a requirement's. */
export function decide(id, about, earlier = "") {
  const path = topicPath("/answers");
  const body = [h("p.text", about), field("text", t("Decision"), earlier, { rows: 3, required: true, maxlength: 4000 }), nameField()];
  dialog(t("Decide on {id}", { id }), body, {
    label: t("Save the answer"),
    keep: `decision ${state.open.id} ${id}`,
    submit: ({ text, author }) => signAs(author, () => send(path, { texts: { [id]: text }, author })),
  });
}
