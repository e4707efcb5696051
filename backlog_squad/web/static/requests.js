// What agents ask of the person, each in its own bubble above the message box.

import { send } from "./api.js";
import { $, button, facts, h } from "./dom.js";
import { reviewPlan } from "./publish.js";
import { state } from "./state.js";

const ASKS = {
  question: "asks",
  share_file: "asks to share a file",
  reset_topic: "asks to erase this topic's messages, files, tasks and draft",
  delete_topic: "asks to delete this topic",
  publish: "asks to publish the draft",
  task: "asks to go on with a task",
};
const bubbles = new Map();

/** A bubble is never redrawn, so an answer that is being typed survives. */
export function drawRequests() {
  const here = [...state.table.granted, ...state.table.requests].filter(({ topic }) => topic === state.topic);
  const wanted = new Map(here.map((request) => [`${request.id} ${request.state}`, request]));
  for (const [name, node] of bubbles) {
    if (wanted.has(name)) continue;
    node.remove();
    bubbles.delete(name);
  }
  for (const [name, request] of wanted) {
    const build = request.state === "pending" ? bubble : grant;
    if (!bubbles.has(name)) bubbles.set(name, $("requests").appendChild(build(request)));
  }
}

function grant({ id, requester, kind, payload }) {
  const leave = kind === "share_file" ? `share ${payload.name}` : ASKS[kind].replace("asks to ", "");
  return h("div.bar.hint", h("span.grow", `${requester} may ${leave}, and has not yet.`),
    button("Take it back", () => send(`/requests/${id}/refuse`), "link"));
}

function bubble({ id, requester, kind, text, payload }) {
  const answer = h("input", { placeholder: "Add an answer (optional)", "aria-label": "Answer" });
  const decide = (verb) => () => send(`/requests/${id}/${verb}`, { text: answer.value });
  return h("div.request", { role: "group", "aria-label": `Request ${id}` },
    h("div.bar", h("strong.grow", `${requester} ${ASKS[kind]}`), h("span.hint", `Request ${id}`)),
    h("blockquote.text", text),
    kind === "share_file" && facts({ File: payload.name, "Read from": payload.path, "SHA-256": h("code", payload.sha256) }),
    kind === "publish" && facts({ Backlog: payload.backlog, Board: payload.board }),
    h("div.bar", answer, button("Refuse", decide("refuse")),
      kind === "publish"
        ? button("Review the plan", () => reviewPlan(`/requests/${id}`), "primary")
        : button("Allow", decide("allow"), kind.endsWith("_topic") ? "danger" : "primary")));
}
