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
  const waiting = state.table.requests.filter((request) => request.topic === state.topic);
  for (const [id, node] of bubbles) {
    if (waiting.some((request) => request.id === id)) continue;
    node.remove();
    bubbles.delete(id);
  }
  for (const request of waiting.filter(({ id }) => !bubbles.has(id))) {
    bubbles.set(request.id, $("requests").appendChild(bubble(request)));
  }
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
