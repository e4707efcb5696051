// The message box: suggestions for @ and #, and what a request to the squad will be about.

import { send, upload } from "./api.js";
import { $, attempt, button, draw, h, pickFile } from "./dom.js";
import { SQUAD, currentTopic, fold, state, topicPath, update } from "./state.js";

const box = $("text");
const list = $("suggestions");
const CALLS_SQUAD = new RegExp(`@(${Object.keys(SQUAD).join("|")})\\b`, "i");
const unsent = new Map();
let topic = null;
let offered = [];
let active = 0;
// The same until the text changes, so that sending again after a lost reply posts once.
let key = crypto.randomUUID();

export function drawComposer() {
  if (topic !== state.topic) {
    unsent.set(topic, box.value);
    topic = state.topic;
    box.value = unsent.get(topic) ?? "";
  }
  const titles = state.selected.map((each) => state.items.get(each).title);
  const named = box.value.split(/[^\w-]+/).some((word) => state.items.has(word));
  const wholeDraft = CALLS_SQUAD.test(box.value) && state.items.size > 0 && !named;
  draw($("about"), [titles, wholeDraft], () =>
    titles.length
      ? h("div.bar", h("span.grow.clip", `About ${titles.length > 1 ? `${titles.length} items` : ""}`.trim(), `: ${titles.join("; ")}`),
          button("Clear", () => update({ selected: [] }), "link"))
      : wholeDraft && "About the whole draft. Select items to narrow it.");
}

export function address(member) {
  update({ pane: "talk" });
  if (!CALLS_SQUAD.test(box.value)) box.value = `@${member} ${box.value}`;
  box.focus();
}

function suggest() {
  const typed = box.value.slice(0, box.selectionStart).match(/(?<!\S)[@#]\S*$/)?.[0];
  const names = [
    ...Object.entries(SQUAD).map(([name, owns]) => [`@${name}`, `revises the ${owns}`]),
    ...(currentTopic()?.members ?? []).map((name) => [`@${name}`, "agent"]),
    ["@all", "the agents in this topic"],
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

const post = attempt(async () => {
  const text = box.value;
  if (!text.trim()) return;
  await send(topicPath("/messages"), { text, key, keys: state.selected });
  if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
  box.dispatchEvent(new Event("input"));
  $("scroller").scrollTop = $("scroller").scrollHeight;
});

box.addEventListener("input", () => {
  key = crypto.randomUUID();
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
$("attach").addEventListener("click", () => pickFile((file) => upload(topicPath("/files"), file)));
