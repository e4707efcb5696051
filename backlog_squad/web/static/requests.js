// What agents ask of the person, each in its own bubble above the message box.

import { send } from "./api.js";
import { $, button, facts, h } from "./dom.js";
import { reviewPlan } from "./publish.js";
import { signed } from "./questions.js";
import { state } from "./state.js";
import { remembering } from "./typed.js";
import { boardName, t } from "./words.js";

const SETTLING_MILLISECONDS = 1000;
const bubbles = new Map();
let settling;

export const headline = (request) => ({
  question: t("{requester} asks", request),
  share_file: t("{requester} asks to share a file", request),
  reset_topic: t("{requester} asks to erase this topic's messages, files, tasks and draft", request),
  delete_topic: t("{requester} asks to delete this topic", request),
  publish: t("{requester} asks to publish the draft", request),
  task: t("{requester} asks to go on with a task", request),
  answer: t("{requester} proposes an answer", request),
})[request.kind];

/** A bubble is never redrawn, so an answer that is being typed keeps its place. */
export function drawRequests() {
  const here = [...state.table.granted, ...state.table.requests].filter(({ topic }) => topic === state.topic);
  const wanted = new Map(here.map((request) => [`${request.id} ${request.state}`, request]));
  const before = [...bubbles.keys()].join();
  for (const [name, node] of bubbles) {
    if (wanted.has(name)) continue;
    if (node.contains(document.activeElement)) $("requests").focus();
    node.remove();
    bubbles.delete(name);
  }
  for (const [name, request] of wanted) {
    const build = request.state === "pending" ? bubble : grant;
    if (!bubbles.has(name)) bubbles.set(name, $("requests").appendChild(build(request)));
  }
  if ([...bubbles.keys()].join() !== before) settle();
}

/** When a bubble comes or goes the others move, so a click that is on its way was aimed at another request. */
function settle() {
  const mark = (moved) => $("requests").querySelectorAll("button").forEach((each) => each.setAttribute("aria-disabled", moved));
  mark(true);
  clearTimeout(settling);
  settling = setTimeout(() => mark(false), SETTLING_MILLISECONDS);
}

function grant({ id, requester, kind, payload }) {
  const text = {
    share_file: t("{requester} may share {name}, and has not yet.", { requester, name: payload?.name }),
    reset_topic: t("{requester} may erase this topic's messages, files, tasks and draft, and has not yet.", { requester }),
    delete_topic: t("{requester} may delete this topic, and has not yet.", { requester }),
  }[kind];
  return h("div.bar.hint", h("span.grow", text), button(t("Take it back"), () => send(`/requests/${id}/refuse`), "link"));
}

function particulars({ kind, payload }) {
  if (kind === "share_file") return [[t("File"), payload.name], [t("Read from"), payload.path], ["SHA-256", h("code", payload.sha256)]];
  if (kind === "publish") return [[t("Backlog"), payload.backlog], [t("Board"), boardName(payload.board)]];
  if (kind === "answer") return [[payload.id, payload.about], [t("Decision"), h("strong", payload.answer)], [t("In place of"), payload.replaces]];
  const task = kind === "task" && state.open.tasks.find(({ id }) => id === payload.task_id);
  return task ? [[t("Task {id}", task), task.title]] : [];
}

function bubble(request) {
  const { id, requester, kind, text } = request;
  const name = t("Request {id}", request);
  const answer = remembering(`request ${id}`, h("input", { placeholder: t("Reply (optional)"), "aria-label": t("Your answer to {requester}", request) }));
  const decide = (verb, more) => send(`/requests/${id}/${verb}`, { text: answer.value, ...more });
  const yes = {
    publish: [t("Review the plan"), () => reviewPlan({ id, requester, answer: answer.value })],
    answer: [t("Approve the answer"), () => signed((author) => decide("answer", { author }))],
  }[kind] ?? [t("Allow"), () => decide("allow")];
  return h("div.request", { role: "group", "aria-label": name },
    h("div.bar", h("strong.grow", headline(request)), h("span.hint", name)),
    h("blockquote.text", text),
    facts(particulars(request)),
    h("div.wrap", answer, button(t("Refuse"), () => decide("refuse")), button(...yes, kind.endsWith("_topic") ? "danger" : "primary")));
}
