// Starts the page, and keeps it in step with the server through one long poll.

import { get, keepToken } from "./api.js";
import { drawComposer } from "./composer.js";
import { drawConversation } from "./conversation.js";
import { dialog } from "./dialog.js";
import { $, facts } from "./dom.js";
import { drawDraft } from "./draft.js";
import "./dropping.js";
import { drawRequests } from "./requests.js";
import { drawSide, newTopic } from "./side.js";
import { forgetTopic, onUpdate, state, topicLink, topicPath, update } from "./state.js";
import { t, translatePage } from "./words.js";

const HIDDEN_MILLISECONDS = 3000;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let following = new AbortController();

function route() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (token) {
    keepToken(token);
    history.replaceState(null, "", "/");
  }
  following.abort();
  following = new AbortController();
  forgetTopic(new URLSearchParams(`topic=${location.hash.slice(2)}`).get("topic"));
  state.pane = "talk";
  if (state.table) update();
  follow(following.signal);
}

async function follow(signal) {
  let since = null;
  while (!signal.aborted) {
    try {
      const table = await get("/state", { topic: state.topic, since, after: state.messages.at(-1)?.seq }, signal);
      if (!table.open && table.topics.length) return location.replace(topicLink(table.topics[0].name));
      if (table.open && !state.topic) {
        state.topic = table.topics[0].name;
        history.replaceState(null, "", topicLink(state.topic));
      }
      since = (await take(table, signal)) ? table.revision : null;
      $("offline").hidden = true;
      await pause(60);
      // A browser allows few connections to one address, so a tab that nobody sees asks without waiting for a change.
      for (let waited = 0; document.hidden && waited < HIDDEN_MILLISECONDS; waited += 300) await pause(300);
      if (document.hidden) since = null;
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === 401) return askForToken();
      $("offline").textContent = t("{message} Reconnecting…", error);
      $("offline").hidden = false;
      since = null;
      await pause(1000);
    }
  }
}

/** False when the topic was reset, and so must be read afresh. */
async function take(table, signal) {
  const { open } = table;
  if (state.open && state.open.id !== open?.id) {
    forgetTopic(state.topic);
    return false;
  }
  if (open && open.draft_version !== state.version) {
    const draft = await get(topicPath("/draft"), {}, signal);
    const items = new Map(draft.backlog?.items.map((item) => [item.key, item]));
    const selected = state.selected.filter((key) => items.has(key));
    Object.assign(state, { draft, items, selected, version: open.draft_version });
  }
  if (open?.continues) state.messages = [...state.messages, ...open.page.messages];
  else if (open) Object.assign(state, { messages: open.page.messages, earlier: open.page.more });
  $("sign-in").hidden = true;
  $("app").hidden = false;
  update({ table, open });
  return true;
}

function askForToken() {
  const { token } = $("sign-in").elements;
  $("sign-in-error").textContent = token.value ? t("That is not this table's token.") : "";
  $("app").hidden = $("offline").hidden = true;
  $("sign-in").hidden = false;
  token.select();
}

$("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(event.target.elements.token.value);
  route();
});

function showShortcuts() {
  dialog(t("Keyboard shortcuts"), facts([
    ["m", t("Write a message")], ["b", t("Go to the backlog")], ["r", t("Go to the waiting requests")], ["n", t("New topic")], ["?", t("This list")],
    ["Enter, Shift+Enter", t("Send, or start a new line")], ["Esc", t("Leave the message box, or clear the selection")],
    ["↑ ↓ ← →, Home, End", t("Move in the backlog, and open or close an item")],
    ["Shift+↑ ↓", t("Select several items, as Ctrl+click does")], ["e, Delete", t("Edit or drop the item")],
  ]));
}

function goTo(view, selector) {
  update(view);
  document.querySelector(selector)?.focus();
}

const SHORTCUTS = {
  m: () => goTo({ pane: "talk" }, "#text"),
  b: () => state.open && goTo({ pane: "draft", tab: "backlog" }, '.row[tabindex="0"]'),
  r: () => goTo({ pane: "talk" }, ".request input"),
  n: newTopic,
  "?": showShortcuts,
};
document.addEventListener("keydown", (event) => {
  const taken = event.target.closest("input, textarea, dialog") || event.ctrlKey || event.metaKey || event.altKey;
  if (taken || $("app").hidden || !SHORTCUTS[event.key]) return;
  event.preventDefault();
  SHORTCUTS[event.key]();
});
$("help").addEventListener("click", showShortcuts);

onUpdate(() => {
  $("app").dataset.pane = state.pane;
  $("app").classList.toggle("no-topic", !state.table.topics.length);
  for (const part of [drawSide, drawRequests, drawComposer, drawConversation, drawDraft]) part();
});
translatePage();
window.addEventListener("hashchange", route);
route();
