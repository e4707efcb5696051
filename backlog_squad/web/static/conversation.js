// The open topic's heading and messages.

import { download, get, send } from "./api.js";
import { $, attempt, badge, button, confirmLoss, draw, h, pickFile, prose } from "./dom.js";
import { newTopic } from "./side.js";
import { useSpec } from "./spec.js";
import { capital, currentTopic, fold, inSquad, nameOf, state, topicLink, topicPath, update } from "./state.js";
import { reveal } from "./tree.js";

const ASIDES = ["notice", "task", "authorization", "working"];
const LABELS = { requirement_ids: "requirements", parent_key: "parent", depends_on: "depends on" };
const SHOWN_ENTRIES = 8;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const scroller = $("scroller");
const list = $("messages");
let shown = [];
let atEnd = true;

const keepEnd = () => atEnd && (scroller.scrollTop = scroller.scrollHeight);
scroller.addEventListener("scroll", () => {
  if (scroller.clientHeight) atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
});
new ResizeObserver(keepEnd).observe(scroller);

$("earlier").addEventListener("click", attempt(async () => {
  const first = state.messages[0];
  const page = await get(topicPath("/messages"), { before: first.seq });
  if (state.messages[0] !== first) return;
  const fromEnd = scroller.scrollHeight - scroller.scrollTop;
  list.prepend(...page.messages.map(messageNode));
  shown = [...page.messages, ...state.messages];
  update({ messages: shown, earlier: page.more });
  scroller.scrollTop = scroller.scrollHeight - fromEnd;
}));

export function drawConversation() {
  const topic = currentTopic();
  draw($("topic-head"), [topic?.name, topic?.title, topic?.members], () => topic && heading(topic));
  if (shown[0] !== state.messages[0]) {
    list.replaceChildren();
    [shown, atEnd] = [[], true];
  }
  const fresh = state.messages.slice(shown.length);
  list.append(...fresh.map(messageNode));
  shown = state.messages;
  $("earlier").hidden = !state.earlier;
  $("welcome").hidden = shown.length > 0 || Boolean(topic && !state.open);
  draw($("welcome"), Boolean(topic), () => (topic ? hints() : welcome()));
  if (fresh.length) keepEnd();
}

const welcome = () => [
  h("h1", "Turn a spec into a backlog"),
  h("p", "Drop a spec anywhere on this page. The squad drafts Features, Stories and Tasks for you to refine. Nothing reaches the board until you approve it."),
  h("div.wrap", button("Choose a spec", () => pickFile(useSpec), "primary"), button("Start an empty topic", newTopic)),
];

const hints = () => [
  h("h2", "No messages yet"),
  prose("Once there is a draft, select an item and write `@givaldo split this story` or `@mimi merge these two`."),
];

function heading({ name, title, members }) {
  const loss = "Its messages, files, tasks and draft are erased for good. Nothing on the board changes.";
  const path = topicPath();
  return [
    h("div.grow", h("h1.clip", title), h("div.hint.clip", ["You", "the squad", ...members].join(", "))),
    button("Reset", () => confirmLoss(`Reset #${name}?`, loss, "Reset topic", () => send(`${path}/reset`)), "quiet"),
    button("Delete", () => confirmLoss(`Delete #${name}?`, loss, "Delete topic", () => send(path, {}, "DELETE")), "quiet"),
  ];
}

function messageNode({ author, kind, text, payload, attachment, unreached, references, created }) {
  const when = new Date(created);
  const today = when.toDateString() === new Date().toDateString();
  const time = h("time.hint", { datetime: created }, `${today ? "" : `${when.toLocaleDateString()} `}${clock.format(when)}`);
  if (ASIDES.includes(kind)) {
    const verb = payload?.state === "pending" ? " asks: " : kind === "working" ? " " : " · ";
    return h("div.message.aside", h("strong", nameOf(author)), verb, text, time);
  }
  const word = (mark) => {
    if (mark[0] === "@") return h("span.mention", mark);
    const topic = fold(mark.slice(1));
    return references.includes(topic) ? h("a", { href: topicLink(topic) }, mark) : mark;
  };
  const seat = author === "you" ? "you" : inSquad(author) ? "squad" : "";
  const tone = kind === "problem" ? kind : kind === "published" ? payload.status : "";
  return h(`article.message.${tone}`,
    h(`div.avatar.${seat}`, { "aria-hidden": "true" }, author[0].toUpperCase()),
    h("div",
      h("div", h("strong", nameOf(author)), time),
      prose(text, word),
      payload?.keys && h("div.wrap.hint", "About", payload.keys.map(itemLink)),
      attachment && button(`Download ${attachment.name} (${size(attachment.size)})`, () => download(attachment), "link"),
      unreached.length > 0 && h("p.hint", `Not in this topic, so not told: ${unreached.join(", ")}`),
      kind === "change" && payload?.entries.length > 0 && diff(payload.entries)));
}

const itemLink = (key) => button(state.items.get(key)?.title ?? key, () => reveal(key), "link");
const size = (bytes) => (bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`);

function diff(entries) {
  const rest = entries.slice(SHOWN_ENTRIES);
  const more = h("div", button(`Show ${rest.length} more`, () => more.replaceWith(...rest.map((each) => entry(each))), "link"));
  const first = entries.slice(0, SHOWN_ENTRIES).map((each, index) => entry(each, index === 0));
  return h("div.diff", first, rest.length > 0 && more);
}

function entry({ action, key, type, title, fields }, open = false) {
  const name = [badge(action), ` ${key ? `${capital(type)}: ` : ""}${title}`];
  if (!Object.keys(fields).length) return h("div", name);
  const line = (text) => h({ "+": "ins", "-": "del" }[text[0]] ?? "span", `${text[0]} ${text.slice(1)}`);
  return h("details", { open }, h("summary", name),
    Object.entries(fields).map(([field, lines]) => [h("h3", capital(LABELS[field] ?? field)), h("pre", lines.map(line))]));
}
