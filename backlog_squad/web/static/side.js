// Topics and agents, and the switch between panes in a narrow window.

import { get, send } from "./api.js";
import { confirmLoss, dialog, field } from "./dialog.js";
import { $, badge, button, draw, h } from "./dom.js";
import { state, topicLink, topicPath, update } from "./state.js";
import { t, wordFor } from "./words.js";

const seen = new Map();

export function newTopic() {
  dialog(t("New topic"), field("title", t("Title"), "", { required: true, maxlength: 200, placeholder: t("Refund rules") }), {
    label: t("Create"),
    submit: async (values) => (location.hash = topicLink((await send("/topics", values)).name)),
  });
}
$("new-topic").addEventListener("click", newTopic);

export function drawSide() {
  const { topics, agents, holding, requests, busy, model } = state.table;
  const waitingIn = (name) => requests.filter((request) => request.topic === name).length;
  const rows = topics.map(({ name, title, last_seq }) => {
    if (name === state.topic || !seen.has(name)) seen.set(name, last_seq);
    return { name, title, waiting: waitingIn(name), unread: last_seq > seen.get(name), working: busy.includes(name) };
  });
  draw($("topics"), [rows, state.topic], () => (rows.length ? rows.map(topicRow) : h("p.hint", t("None yet."))));
  draw($("agents"), [agents, holding, state.topic], () =>
    agents.length ? agents.map(agentRow) : h("p.hint", t("None has joined. A coding agent joins through backlog-squad mcp.")));
  $("model").textContent = model ? t("The squad uses {model}.", { model }) : t("No model is set, so drafts are rule-based outlines.");
  document.title = `${requests.length ? `(${requests.length}) ` : ""}${state.open ? `#${state.topic} · ` : ""}${t("Refinement table")}`;
  const here = waitingIn(state.topic);
  const panes = [["side", t("Topics"), requests.length - here], ["talk", t("Conversation"), here], ...(topics.length ? [["draft", t("Draft"), 0]] : [])];
  draw($("panes"), [panes, state.pane], () => panes.map(([pane, label, waiting]) =>
    button([label, waiting > 0 && waitingBadge(waiting)], () => update({ pane }), "", { id: `pane-${pane}`, "aria-current": pane === state.pane && "true" })));
}

const waitingBadge = (count) => h("span.badge.warning", { title: t("Requests to answer") }, count);

function topicRow({ name, title, waiting, unread, working }) {
  const current = name === state.topic && "page";
  return h("a.bar", { href: topicLink(name), title, "aria-current": current, onclick: () => update({ pane: "talk" }) },
    h("span.grow.clip", `# ${name}`),
    working && h("span.spinner", { title: t("The squad is working") }),
    waiting ? waitingBadge(waiting) : unread && badge(t("new"), "changed"));
}

function agentRow({ id, description, presence, topics }) {
  const invite = () => send(topicPath("/members"), { agent: id });
  const connected = presence !== "disconnected";
  return h("div.agent", { title: description },
    h("div.bar", h(`span.dot.${presence}`), h("strong.grow.clip", id), h("span.hint.clip", wordFor(presence))),
    h("div.wrap",
      connected && state.topic && !topics.includes(state.topic) &&
        button(t("Add here"), invite, "link", { "aria-label": t("Add {id} to this topic", { id }) }),
      connected && button(t("Disconnect"), () => disconnect(id), "link", { "aria-label": t("Disconnect {id}", { id }) }),
      state.table.holding.includes(id) && button(t("Free its work"), () => disconnect(id), "link")));
}

async function disconnect(id) {
  const { tasks, requests } = await get(`/agents/${id}/held`);
  const listed = (sentence, entries) => entries.length > 0 && [h("p", sentence), h("ul", entries.map((entry) => h("li", entry)))];
  confirmLoss(t("Disconnect {id}?", { id }), [
    t("It is told to stop, and can do nothing more until it registers again."),
    listed(t("These tasks become free for another agent:"), tasks.map((task) => t("Task {id}: {title}", task))),
    listed(t("These requests are refused:"), requests.map(({ text }) => text.slice(0, 200))),
  ], t("Disconnect"), () => send(`/agents/${id}/disconnect`));
}
