// Long work that an agent claims. These are not the backlog's Tasks.

import { send } from "./api.js";
import { badge, button, dialog, empty, field, h, prose } from "./dom.js";
import { nameOf, state, topicPath } from "./state.js";

export const isLive = ({ status }) => !["done", "failed", "cancelled"].includes(status);

export function taskList() {
  const tasks = state.open?.tasks ?? [];
  if (!tasks.length) {
    return empty("No work for agents", "Open a task for work that outlasts a message. Exactly one agent can claim it.", button("New task", newTask, "primary"));
  }
  return [button("New task", newTask), tasks.toReversed().map(taskEntry)];
}

function newTask() {
  const path = topicPath("/tasks");
  const body = [field("title", "Title", "", { required: true, maxlength: 200 }), field("description", "Description", "", { rows: 4 })];
  dialog("New task", body, { label: "Create", submit: (values) => send(path, values) });
}

function taskEntry(task) {
  const { id, title, description, status, owner, note, instructions } = task;
  const ask = (label, verb, prompt) => button(label, () =>
    dialog(`Task ${id}: ${title}`, field("text", prompt, "", { rows: 3, required: verb === "instruct" }), {
      label, submit: (values) => send(`/tasks/${id}/${verb}`, values),
    }));
  return h("div.entry",
    h("div.bar", h("strong.grow", `${id}. ${title}`), badge(status.replace("_", " "), status)),
    h("p.hint", owner ? `Claimed by ${owner}` : "Not claimed", note && ` · ${note}`),
    prose(description),
    instructions.map(({ author, text }) => h("p.text", h("strong", `${nameOf(author)}: `), text)),
    isLive(task) && h("div.wrap",
      ["blocked", "awaiting_approval"].includes(status) && button("Approve", () => send(`/tasks/${id}/approve`), "primary"),
      ask("Add instruction", "instruct", "Instruction"),
      status !== "blocked" && ask("Block", "block", "Reason (optional)"),
      ask("Cancel task", "cancel", "Reason (optional)")));
}
