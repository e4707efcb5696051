// Topics and agents, and the switch between panes in a narrow window.

import { send } from "./api.js";
import { $, badge, button, dialog, draw, field, h } from "./dom.js";
import { state, topicLink, topicPath, update } from "./state.js";

const seen = new Map();

export function newTopic() {
  dialog("New topic", field("title", "Title", "", { required: true, maxlength: 200, placeholder: "Refund rules" }), {
    label: "Create",
    submit: async (values) => (location.hash = topicLink((await send("/topics", values)).name)),
  });
}
$("new-topic").addEventListener("click", newTopic);

export function drawSide() {
  const { topics, agents, requests, busy, model } = state.table;
  const rows = topics.map(({ name, title, last_seq }) => {
    if (name === state.topic || !seen.has(name)) seen.set(name, last_seq);
    const waiting = requests.filter((request) => request.topic === name).length;
    return { name, title, waiting, unread: last_seq > seen.get(name), working: busy.includes(name) };
  });
  draw($("topics"), [rows, state.topic], () => (rows.length ? rows.map(topicRow) : h("p.hint", "None yet.")));
  draw($("agents"), [agents, state.topic], () =>
    agents.length ? agents.map(agentRow) : h("p.hint", "None has joined. A coding agent joins through backlog-squad mcp."));
  $("model").textContent = model ? `The squad uses ${model}.` : "No model is set, so drafts are rule-based outlines.";
  const waiting = requests.length;
  document.title = `${waiting ? `(${waiting}) ` : ""}${state.open ? `#${state.topic} · ` : ""}Refinement table`;
  const panes = { side: "Topics", talk: "Conversation", ...(topics.length && { draft: "Draft" }) };
  draw($("panes"), [panes, state.pane], () =>
    Object.entries(panes).map(([pane, label]) =>
      button(label, () => update({ pane }), "", { "aria-current": pane === state.pane && "true" })));
}

function topicRow({ name, title, waiting, unread, working }) {
  const current = name === state.topic && "page";
  return h("a.bar", { href: topicLink(name), title, "aria-current": current, onclick: () => update({ pane: "talk" }) },
    h("span.grow.clip", `# ${name}`),
    working && h("span.spinner", { title: "The squad is working" }),
    waiting ? h("span.badge.warning", { title: "Requests to answer" }, waiting) : unread && badge("new", "changed"));
}

function agentRow({ id, description, presence, topics }) {
  const invite = () => send(topicPath("/members"), { agent: id });
  const disconnect = () => send(`/agents/${id}/disconnect`);
  return h("div.agent", { title: description },
    h("div.bar", h(`span.dot.${presence}`), h("strong.grow.clip", id), h("span.hint.clip", presence)),
    presence !== "disconnected" && h("div.wrap",
      state.topic && !topics.includes(state.topic) &&
        button("Add here", invite, "link", { "aria-label": `Add ${id} to this topic` }),
      button("Disconnect", disconnect, "link", { "aria-label": `Disconnect ${id}` })));
}
