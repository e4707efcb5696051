// What the page knows. `table` is the server's latest overview; the rest belongs to the open topic.

import { t } from "./words.js";

export const state = { table: null, pane: "talk" };

export function forgetTopic(name) {
  Object.assign(state, {
    topic: name, open: null, messages: [], earlier: false, draft: null, version: null, items: new Map(),
    board: null, tab: "backlog", filter: "", selected: [], cursor: null, toggled: new Set(),
  });
}

const changes = new EventTarget();
export const onUpdate = (render) => changes.addEventListener("update", render);

export function update(values = {}) {
  Object.assign(state, values);
  changes.dispatchEvent(new Event("update"));
}

export const SQUAD = ["bic", "mimi", "givaldo", "jaiminho"];
export const topicPath = (rest = "") => `/topics/${encodeURIComponent(state.topic)}${rest}`;
export const topicLink = (name) => `#/${encodeURIComponent(name)}`;
export const currentTopic = () => state.table.topics.find((topic) => topic.name === state.topic);
export const isBusy = () => state.open?.job?.state === "running";
const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const inSquad = (id) => SQUAD.includes(id) || id === "squad";
export const nameOf = (id) => (id === "you" ? t("You") : inSquad(id) ? capital(id) : id);
export const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
