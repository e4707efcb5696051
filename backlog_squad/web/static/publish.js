// The plan against the real board, and the approval of exactly that plan.

import { send } from "./api.js";
import { badge, dialog, facts, h, kind } from "./dom.js";
import { state, topicPath } from "./state.js";

const WOULD = { create: "to create", update: "to update", obsolete: "to mark obsolete", conflict: "in conflict" };

export async function reviewPlan(source) {
  const path = topicPath("/publish");
  const waiting = dialog("Publish", h("div.bar", h("span.spinner"), "Comparing the draft with the board…"));
  let plan;
  try {
    plan = await send(`${source}/preview`);
    if (!waiting.open) return;
  } finally {
    waiting.close();
  }
  if (!plan.changes.length) return dialog("Nothing to publish", h("p", `The draft is already on ${plan.board}.`));
  const { area, iteration, tags, parent, fields } = plan.placement;
  dialog("Publish this plan?", [
    facts({
      Backlog: plan.backlog, Board: plan.board, Area: area, Iteration: iteration, Tags: tags.join(", "),
      Parent: parent && `#${parent}`, Fields: Object.entries(fields).map((pair) => pair.join("=")).join(", "),
    }),
    h("div.wrap", Object.entries(plan.counts).map(([action, count]) => badge(`${count} ${WOULD[action]}`, action))),
    plan.outline && h("p.note", "This is a rule-based outline. No language model wrote it."),
    plan.gaps.map((gap) => h("p.note", `The backlog will be incomplete. ${gap}`)),
    plan.changes.map(changeRow),
  ], { label: "Approve and publish", careful: true, submit: () => send(path, { seal: plan.seal }) });
}

function changeRow({ key, action, title, fields, reason }) {
  const type = state.items.get(key)?.type;
  const detail = [fields.length && `writes the ${fields.join(", ")}`, reason && `${reason}, which is left alone`];
  return h(`div.change.bar.${type ?? ""}`, type && kind(type),
    h("span.grow", title, " ", h("span.hint", detail.filter(Boolean).join("; "))), badge(action));
}
