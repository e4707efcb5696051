// The selected item, in full.

import { address } from "./composer.js";
import { $, badge, button, draw, h, kind, prose } from "./dom.js";
import { dropItem, editItem } from "./edit.js";
import { decisionEntry, questionForm } from "./questions.js";
import { nameOf, state, update } from "./state.js";
import { markSelection, reveal } from "./tree.js";
import { fieldName, t, wordFor } from "./words.js";

const WRITER = { feature: "mimi", story: "givaldo", task: "jaiminho" };

export const isCheck = ({ kind }) => kind !== "question" && kind !== "assumption";

export function itemLink(key) {
  const item = state.items.get(key);
  return item && h("p", button(item.title, () => reveal(key), "link"), item.adopted && [" ", badge(t("adopted"), "adopt")]);
}

export const findingEntry = ({ kind, message, keys }, linked) =>
  h("div.entry", h("p", badge(wordFor(kind), kind), " ", message), linked && keys.map(itemLink));

export function drawItem() {
  const item = state.tab === "backlog" && state.items.get(state.selected.at(-1));
  $("item").hidden = !item;
  draw($("item"), [item?.key, state.version], () => item && details(item));
  markSelection();
}

function details(item) {
  const { key, on_board: placed, can_edit: editable } = item;
  const { findings, questions, decisions } = state.draft.backlog;
  const writer = WRITER[item.type];
  const block = (title, value) => value && [h("h3", title), h("pre", value)];
  const concerns = (decision) => item.type === "story" && decision.requirement_ids.some((id) => item.requirement_ids.includes(id));
  const standing = item.status === "active" ? item.standing : item.status;
  $("item").scrollTop = 0;
  return [
    h("div.bar", kind(item.type), h("h2", item.title), button(t("Close"), () => update({ selected: [] }), "quiet")),
    h("div.wrap.hint", h("code", key), item.requirement_ids.map((id) => badge(id, "changed")),
      item.priority && h("span", t("Priority {priority}", item)),
      item.depends_on.length > 0 && h("span", t("Depends on {names}", { names: item.depends_on.join(", ") })),
      standing !== "open" && badge(wordFor(standing), "dropped"),
      /^https?:\/\//.test(placed?.url) && h("a", { href: placed.url, target: "_blank", rel: "noreferrer" }, t("Open #{id} on the board", placed))),
    editable && h("div.wrap", button(t("Edit"), () => editItem(item)), button(t("Ask {name}", { name: nameOf(writer) }), () => address(writer)), button(t("Drop"), () => dropItem(item))),
    item.adopted && h("div.entry",
      h("p", t("People wrote #{adopted}, and the squad never changes it.", item), " ", item.adopted_because),
      button(t("Drop the match"), () => dropItem(item))),
    findings.filter((finding) => finding.kind !== "question" && finding.keys.includes(key)).map((finding) => findingEntry(finding)),
    questionForm(questions.filter((question) => question.key === key)),
    decisions.filter(concerns).map(decisionEntry),
    prose(item.description),
    block(fieldName("criteria"), item.criteria),
    block(fieldName("contract"), item.contract),
    block(fieldName("files"), item.files.join("\n")),
    block(fieldName("new_files"), item.new_files.join("\n")),
    block(t("Definition of done"), item.done.join("\n")),
  ];
}
