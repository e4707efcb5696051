// Long work that an agent claims. These are not the backlog's Tasks.

import { send } from "./api.js";
import { dialog, field } from "./dialog.js";
import { badge, button, empty, h, prose } from "./dom.js";
import { headline } from "./requests.js";
import { nameOf, state, topicPath } from "./state.js";
import { t, wordFor } from "./words.js";

export const isLive = ({ status }) => !["done", "failed", "cancelled"].includes(status);

export function taskList() {
  const tasks = state.open?.tasks ?? [];
  if (!tasks.length) {
    return empty(t("No work for agents"), t("Open a task for work that outlasts a message. Exactly one agent can claim it."), button(t("New task"), newTask, "primary"));
  }
  return [button(t("New task"), newTask), tasks.toReversed().map(taskEntry)];
}

function newTask() {
  const path = topicPath("/tasks");
  const body = [field("title", t("Title"), "", { required: true, maxlength: 200 }), field("description", t("Description"), "", { rows: 4 })];
  dialog(t("New task"), body, { label: t("Create"), keep: `task ${state.open.id}`, submit: (values) => send(path, values) });
}

function taskEntry(task) {
  const { id, title, description, status, owner, note, instructions } = task;
  const request = state.table.requests.find((each) => each.id === task.approval_id);
  const step = () => [h("p", h("strong", headline(request))), h("blockquote.text", request.text)];
  const ask = (label, path, prompt, { shown, required, style } = {}) => button(label, () =>
    dialog(t("Task {id}: {title}", task), [shown?.(), field("text", prompt, "", { rows: 3, required })], {
      label, keep: path, submit: (values) => send(path, values),
    }), style);
  return h("div.entry",
    h("div.bar", h("strong.grow", `${id}. ${title}`), badge(wordFor(status), status)),
    h("p.hint", owner ? t("Claimed by {owner}", task) : t("Not claimed")),
    prose(description),
    instructions.map(({ author, text }) => [h("h3", t("Instruction from {name}", { name: nameOf(author) })), prose(text)]),
    note && [h("h3", t("Latest note")), prose(note)],
    request && step(),
    isLive(task) && h("div.wrap",
      request && ask(t("Approve"), `/requests/${request.id}/allow`, t("Reply (optional)"), { shown: step, style: "primary" }),
      status === "blocked" && ask(t("Let it go on"), `/tasks/${id}/unblock`, t("Reply (optional)"), { shown: () => prose(note), style: "primary" }),
      ask(t("Add instruction"), `/tasks/${id}/instruct`, t("Instruction"), { required: true }),
      status !== "blocked" && ask(t("Block"), `/tasks/${id}/block`, t("Reason (optional)")),
      ask(t("Cancel task"), `/tasks/${id}/cancel`, t("Reason (optional)"))));
}
