// The message box: suggestions for @ and #, and what a request to the squad will be about.

import { send, upload } from "./api.js";
import { $, attempt, button, draw, h, pickFile } from "./dom.js";
import { SQUAD, currentTopic, fold, state, topicPath, update } from "./state.js";
import { recall, remember } from "./typed.js";
import { plural, t } from "./words.js";

const box = $("text");
const list = $("suggestions");
const CALLS_SQUAD = new RegExp(`@(${SQUAD.join("|")})\\b`, "i");
let topic = null;
let offered = [];
let active = 0;

const unsentIn = (name) => recall(`message ${name}`) ?? { text: "" };

/** The key is the same until the text changes, so that sending again after a lost reply posts once. */
function keepUnsent(name, text) {
  remember(`message ${name}`, text && { text, key: crypto.randomUUID() });
  if (name === topic && box.value !== text) box.value = text;
}

/** By the time that `deliver` ends, more may have been typed, or another topic opened. */
async function sendUnsent(deliver) {
  const name = topic;
  const { text, key } = unsentIn(name);
  await deliver(text, key);
  const now = unsentIn(name).text;
  if (now.startsWith(text)) keepUnsent(name, now.slice(text.length));
  drawComposer();
  $("scroller").scrollTop = $("scroller").scrollHeight;
}

export function drawComposer() {
  if (topic !== state.topic) {
    topic = state.topic;
    box.value = unsentIn(topic).text;
  }
  const titles = state.selected.map((each) => state.items.get(each).title);
  const keys = new Set([...state.items.keys()].map(fold));
  const wholeDraft = CALLS_SQUAD.test(box.value) && keys.size > 0 && !fold(box.value).split(/[^\w-]+/).some((word) => keys.has(word));
  draw($("about"), [titles, wholeDraft], () =>
    titles.length
      ? h("div.bar", h("span.grow.clip", plural("About: {titles}", "About {n} items: {titles}", titles.length, { titles: titles.join("; ") })),
          button(t("Clear"), () => update({ selected: [] }), "link"))
      : wholeDraft && t("About the whole draft. Select items to narrow it."));
}

/** What is in the message box goes with the file. */
export const attach = (file) => sendUnsent((text) => upload(topicPath("/files"), file, { text }));

export function address(member) {
  update({ pane: "talk" });
  if (!CALLS_SQUAD.test(box.value)) keepUnsent(topic, `@${member} ${box.value}`);
  box.focus();
}

function suggest() {
  const typed = box.value.slice(0, box.selectionStart).match(/(?<!\S)[@#]\S*$/)?.[0];
  const names = [
    ["@bic", t("revises the architecture note")], ["@mimi", t("revises the Features")],
    ["@givaldo", t("revises the Stories")], ["@jaiminho", t("revises the Tasks")],
    ...(currentTopic()?.members ?? []).map((name) => [`@${name}`, t("agent")]),
    ["@all", t("the agents in this topic")],
    ...state.table.topics.map(({ name, title }) => [`#${name}`, title]),
  ];
  offer(typed ? names.filter(([name]) => name.startsWith(fold(typed))).slice(0, 8) : [], 0);
}

function offer(names, index) {
  [offered, active] = [names, index];
  list.hidden = !names.length;
  box.setAttribute("aria-activedescendant", names.length ? `suggestion-${index}` : "");
  list.replaceChildren(...names.map(([name, hint], n) => {
    const onmousedown = (event) => (event.preventDefault(), accept(name));
    return h("div", { id: `suggestion-${n}`, role: "option", "aria-selected": `${n === index}`, onmousedown },
      h("strong", name), " ", h("span.hint", hint));
  }));
}

function accept(name) {
  const start = box.value.slice(0, box.selectionStart).search(/\S*$/);
  box.setRangeText(`${name} `, start, box.selectionStart, "end");
  box.dispatchEvent(new Event("input"));
}

const post = attempt(() => box.value.trim() &&
  sendUnsent((text, key) => send(topicPath("/messages"), { text, key, keys: state.selected })));

box.addEventListener("input", () => {
  keepUnsent(topic, box.value);
  suggest();
  drawComposer();
});
box.addEventListener("blur", () => offer([], 0));
box.addEventListener("keydown", (event) => {
  if (event.isComposing || event.shiftKey) return;
  const move = (step) => () => offer(offered, (active + step + offered.length) % offered.length);
  const choose = () => accept(offered[active][0]);
  const actions = offered.length
    ? { ArrowDown: move(1), ArrowUp: move(-1), Enter: choose, Tab: choose, Escape: () => offer([], 0) }
    : { Enter: post, Escape: () => box.blur() };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
});
$("composer").addEventListener("submit", (event) => (event.preventDefault(), post()));
$("attach").addEventListener("click", () => pickFile(attach));
