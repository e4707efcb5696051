// What the page knows. `table` is the server's latest overview; the rest belongs to the open topic.

export const state = { table: null, pane: "talk" };

export function forgetTopic(name) {
  Object.assign(state, {
    topic: name, open: null, messages: [], earlier: false, draft: null, version: null, items: new Map(),
    choices: null, tab: "backlog", filter: "", selected: [], cursor: null, toggled: new Set(),
  });
}

const changes = new EventTarget();
export const onUpdate = (render) => changes.addEventListener("update", render);

export function update(values = {}) {
  Object.assign(state, values);
  changes.dispatchEvent(new Event("update"));
}

export const SQUAD = { bic: "architecture note", mimi: "Features", givaldo: "Stories", jaiminho: "Tasks" };
export const topicPath = (rest = "") => `/topics/${encodeURIComponent(state.topic)}${rest}`;
export const topicLink = (name) => `#/${encodeURIComponent(name)}`;
export const currentTopic = () => state.table.topics.find((topic) => topic.name === state.topic);
export const isBusy = () => state.open?.job?.state === "running";
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const inSquad = (id) => Object.hasOwn(SQUAD, id) || id === "squad";
export const nameOf = (id) => (inSquad(id) || id === "you" ? capital(id) : id);
export const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
