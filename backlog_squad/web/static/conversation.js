// The open topic's heading and messages.

import { download, get, send } from "./api.js";
import { $, attempt, badge, button, draw, h, pickFile, prose } from "./dom.js";
import { confirmLoss } from "./dialog.js";
import { newTopic } from "./side.js";
import { useSpec } from "./spec.js";
import { currentTopic, fold, inSquad, nameOf, state, topicLink, topicPath, update } from "./state.js";
import { reveal } from "./tree.js";
import { fieldName, t, typeName, wordFor } from "./words.js";

const ASIDES = ["notice", "task", "authorization", "working"];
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
  h("h1", t("Turn a spec into a backlog")),
  h("p", t("Drop a spec anywhere on this page. The squad drafts Features, Stories and Tasks for you to refine. Nothing reaches the board until you approve it.")),
  h("div.wrap", button(t("Choose a spec"), () => pickFile(useSpec), "primary"), button(t("Start an empty topic"), newTopic)),
];

const hints = () => [
  h("h2", t("No messages yet")),
  prose(t("Once there is a draft, select an item and write `@givaldo split this story` or `@mimi merge these two`.")),
];

function heading({ name, title, members }) {
  const path = topicPath();
  const loss = () => [
    t("Its messages, files, tasks and draft are erased for good, and its agents are told. Nothing on the board changes."),
    state.draft?.half_published && h("p.note.bad", t("Its publication stopped partway. Continue that first, or the board keeps half a backlog.")),
  ];
  return [
    h("div.grow", h("h1.clip", title), h("div.hint.clip", [t("You"), t("the squad"), ...members].join(", "))),
    button(t("Reset"), () => confirmLoss(t("Reset #{name}?", { name }), loss(), t("Reset topic"), () => send(`${path}/reset`)), "quiet"),
    button(t("Delete"), () => confirmLoss(t("Delete #{name}?", { name }), loss(), t("Delete topic"), () => send(path, {}, "DELETE")), "quiet"),
  ];
}

function delivery({ author, kind, to, unreached, away }) {
  const toNobody = author === "you" && kind === "text" && !to.length && !unreached.length;
  return [
    toNobody && t("Nobody was told, since no agent is in this topic. To have the draft revised, mention @mimi or @givaldo."),
    unreached.length > 0 && t("Not in this topic, so not told: {names}", { names: unreached.join(", ") }),
    away.length > 0 && t("Not listening when this was sent, so it waited for their return: {names}", { names: away.join(", ") }),
  ].map((text) => text && h("p.hint", text));
}

function messageNode(message) {
  const { author, kind, text, payload, attachment, references, created } = message;
  const when = new Date(created);
  const today = when.toDateString() === new Date().toDateString();
  const time = h("time.hint", { datetime: created }, `${today ? "" : `${when.toLocaleDateString()} `}${clock.format(when)}`);
  if (ASIDES.includes(kind)) {
    return h("div.message.aside", h("strong", nameOf(author)), " · ", prose(text), time);
  }
  const word = (mark) => {
    if (mark[0] === "@") return h("span.mention", mark);
    const topic = fold(mark.slice(1));
    return references.includes(topic) ? h("a", { href: topicLink(topic) }, mark) : mark;
  };
  const seat = author === "you" ? "you" : inSquad(author) ? "squad" : "";
  const tone = kind === "problem" ? kind : kind === "published" ? payload.status : "";
  return h(`article.message.${tone}`,
    h(`div.avatar.${seat}`, { "aria-hidden": "true" }, nameOf(author)[0].toUpperCase()),
    h("div",
      h("div", h("strong", nameOf(author)), time),
      prose(text, word),
      payload?.keys && h("div.wrap.hint", t("About"), payload.keys.map(itemLink)),
      attachment && button(t("Download {name} ({size})", { name: attachment.name, size: size(attachment.size) }), () => download(attachment), "link"),
      delivery(message),
      kind === "change" && payload?.entries.length > 0 && diff(payload.entries)));
}

const itemLink = (key) => button(state.items.get(key)?.title ?? key, () => reveal(key), "link");
const size = (bytes) => (bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`);

function diff(entries) {
  const rest = entries.slice(SHOWN_ENTRIES);
  const more = h("div", button(t("Show {n} more", { n: rest.length }), () => more.replaceWith(...rest.map((each) => entry(each))), "link"));
  const first = entries.slice(0, SHOWN_ENTRIES).map((each, index) => entry(each, index === 0));
  return h("div.diff", first, rest.length > 0 && more);
}

function entry({ action, key, type, title, fields }, open = false) {
  const name = [badge(wordFor(action), action), " ", key ? `${typeName(type)}: ${title}` : fieldName("note")];
  if (!Object.keys(fields).length) return h("div", name);
  const line = (text) => h({ "+": "ins", "-": "del" }[text[0]] ?? "span", `${text[0]} ${text.slice(1)}`);
  return h("details", { open }, h("summary", name),
    Object.entries(fields).map(([field, lines]) => [h("h3", fieldName(field)), h("pre", lines.map(line))]));
}
