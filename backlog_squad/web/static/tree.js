// The backlog as a tree, with the keys of a file explorer. Features start open and Stories closed.

import { $, badge, empty, h, kind } from "./dom.js";
import { dropItem, editItem } from "./edit.js";
import { fold, state, update } from "./state.js";
import { plural, t, wordFor } from "./words.js";

const LEVEL = { feature: 1, story: 2, task: 3 };
const tree = h("div", { role: "tree", "aria-labelledby": "tab-backlog", "aria-multiselectable": "true" });
let visible = [];

const isOpen = (item) => Boolean(state.filter) || (item.type === "feature") !== state.toggled.has(item.key);
const ancestors = (item) => {
  const parent = state.items.get(item.parent_key);
  return parent ? [parent, ...ancestors(parent)] : [];
};

export function backlogTree() {
  const oninput = (event) => {
    state.filter = event.target.value;
    fill();
  };
  const label = plural("Filter {n} item by title, key or requirement", "Filter {n} items by title, key or requirement", state.items.size);
  // After the pane has taken the tree back, so that a row can be focused again.
  const focused = tree.contains(document.activeElement);
  queueMicrotask(() => fill(focused || tree.contains(document.activeElement)));
  return [h("input", { id: "filter", type: "search", value: state.filter, placeholder: label, "aria-label": label, oninput }), tree];
}

function fill(focus = false) {
  const items = [...state.items.values()];
  const wanted = fold(state.filter.trim());
  const matches = items.filter((item) => fold([item.key, item.title, ...item.requirement_ids].join(" ")).includes(wanted));
  const kept = new Set(matches.flatMap((item) => [item, ...ancestors(item)]));
  const parents = new Set(items.map((item) => item.parent_key));
  const flagged = new Set(state.draft.backlog.findings.filter((each) => each.kind === "error").map((each) => each.keys[0]));
  visible = items.filter((item) => kept.has(item) && ancestors(item).every(isOpen));
  if (!visible.some((item) => item.key === state.cursor)) state.cursor = visible[0]?.key;
  tree.replaceChildren(...visible.map((item) => row(item, parents.has(item.key), flagged.has(item.key))));
  if (!visible.length) tree.append(empty(t("No items"), state.filter ? t("Nothing matches the filter.") : t("The draft is empty.")));
  markSelection();
  if (focus) $(`row-${state.cursor}`)?.focus();
}

function row(item, hasChildren, flagged) {
  const gone = item.status !== "active" || item.standing === "deleted";
  const attributes = {
    id: `row-${item.key}`, role: "treeitem", title: item.title, "aria-level": LEVEL[item.type],
    "aria-expanded": hasChildren && `${isOpen(item)}`,
    onclick: (event) => {
      if (event.target.matches(".twisty")) toggle(item);
      else select(item, event.ctrlKey || event.metaKey || event.shiftKey);
    },
    onkeydown: (event) => press(event, item, hasChildren),
  };
  return h(`div.row.bar.${gone ? "gone" : ""}`, attributes,
    h("span.twisty", { "aria-hidden": "true" }), kind(item.type), h("span.grow.clip", item.title),
    flagged && badge(t("check"), "error"),
    item.adopted && badge(t("adopted"), "adopt"),
    item.change && !["create", "adopt"].includes(item.change) && badge(wordFor(item.change), item.change),
    item.estimate && badge(`${item.estimate} ${item.type === "task" ? "h" : "pt"}`, ""),
    item.on_board && badge(`#${item.on_board.id}`, "good"));
}

export function markSelection() {
  for (const node of tree.querySelectorAll(".row")) {
    const key = node.id.slice("row-".length);
    node.setAttribute("aria-selected", state.selected.includes(key));
    node.tabIndex = key === state.cursor ? 0 : -1;
  }
}

function toggle({ key }) {
  if (!state.toggled.delete(key)) state.toggled.add(key);
  state.cursor = key;
  fill(true);
}

function select(item, several) {
  if (!item) return;
  const others = state.selected.filter((key) => key !== item.key);
  const selected = !several ? [item.key] : others.length < state.selected.length ? others : [...others, item.key];
  update({ selected, cursor: item.key });
  $(`row-${item.key}`).focus({ preventScroll: true });
  $(`row-${item.key}`).scrollIntoView({ block: "nearest" });
}

function press(event, item, hasChildren) {
  const at = visible.indexOf(item);
  const open = hasChildren && isOpen(item);
  const action = {
    ArrowDown: () => select(visible[at + 1], event.shiftKey),
    ArrowUp: () => select(visible[at - 1], event.shiftKey),
    ArrowRight: () => hasChildren && (open ? select(visible[at + 1]) : toggle(item)),
    ArrowLeft: () => (open ? toggle(item) : select(ancestors(item)[0])),
    Home: () => select(visible[0]),
    End: () => select(visible.at(-1)),
    Enter: () => select(item),
    " ": () => select(item, true),
    Escape: () => update({ selected: [] }),
    Delete: () => (item.can_edit || item.adopted) && dropItem(item),
    e: () => item.can_edit && editItem(item),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

export function reveal(key) {
  const item = state.items.get(key);
  if (!item) throw new Error(t("That item is no longer in the draft."));
  update({ pane: "draft", tab: "backlog", filter: "" });
  $("filter").value = "";
  for (const parent of ancestors(item)) if (!isOpen(parent)) toggle(parent);
  fill();
  select(item);
}

/** The items of a first draft, as they arrive. */
export function growingTree(items) {
  if (!items.length) return empty(t("The squad is reading the spec"), t("Items appear here as they are drafted."));
  const children = Map.groupBy(items.filter((item) => item.status === "active"), (item) => item.parent_key);
  const branch = (parent) => (children.get(parent) ?? []).map((item) => [
    h("div.row.bar", { "aria-level": LEVEL[item.type] }, kind(item.type), h("span.grow.clip", item.title)),
    branch(item.key),
  ]);
  return branch(null);
}
