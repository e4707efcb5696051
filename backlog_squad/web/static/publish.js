// The plan against the real board, and the approval of exactly that plan.

import { send } from "./api.js";
import { dialog, field } from "./dialog.js";
import { badge, button, facts, h, kind } from "./dom.js";
import { dropItem } from "./edit.js";
import { state, topicPath } from "./state.js";
import { boardName, fieldName, plural, t, wordFor } from "./words.js";

const counted = (action, n) => ({
  create: t("{n} to create", { n }), update: t("{n} to update", { n }),
  obsolete: t("{n} to mark obsolete", { n }), conflict: t("{n} in conflict", { n }),
  adopt: t("{n} to adopt", { n }),
})[action];

/** `request` is the agent's request that is being answered, with what the person has typed for it. */
export async function reviewPlan(request) {
  const path = topicPath("/publish");
  const waiting = dialog(t("Publish"), h("div.bar", h("span.spinner"), t("Comparing the draft with the board…")));
  let plan;
  try {
    plan = await send(request ? `/requests/${request.id}/preview` : topicPath("/preview"));
    if (!waiting.open) return;
  } finally {
    waiting.close();
  }
  if (!plan.changes.length) return dialog(t("Nothing to publish"), h("p", t("The draft is already on {board}.", { board: boardName(plan.board) })));
  const { area, iteration, tags, parent, fields } = plan.placement;
  const dropMatch = (key) => (box.close(), dropItem(state.items.get(key)));
  const box = dialog(t("Publish this plan?"), [
    facts([
      [t("Backlog"), plan.backlog], [t("Board"), boardName(plan.board)], [t("Area path"), area], [t("Iteration path"), iteration],
      [t("Tags"), tags.join(", ")], [t("Parent"), parent && `#${parent}`],
      [t("Other fields"), Object.entries(fields).map((pair) => pair.join("=")).join(", ")],
    ]),
    h("div.wrap", Object.entries(plan.counts).map(([action, count]) => badge(counted(action, count), action))),
    plan.outline && h("p.note", t("This is a rule-based outline. No language model wrote it.")),
    plan.gaps.map((gap) => h("p.note", t("The backlog will be incomplete. {gap}", { gap }))),
    plan.errors.length > 0 && failedChecks(plan.errors),
    plan.counts.conflict && h("p.note", t("A conflict leaves the board's text as it is. Once this is published, choose between the two texts under Status.")),
    request && field("text", t("Your answer to {requester}", request), request.answer, { hint: t("optional") }),
    plan.adoptions.length > 0 && [h("h3", t("People's items that match")), plan.adoptions.map((each) => matchRow(each, plan, dropMatch)), h("h3", t("The squad's items"))],
    plan.changes.filter(({ action }) => action !== "adopt").map(changeRow),
  ], {
    label: t("Approve and publish"),
    careful: true,
    submit: ({ text }) => send(path, { seal: plan.seal, request_id: request?.id, text }),
  });
}

const failedChecks = (errors) => h("div.note.bad",
  h("strong", plural("{n} check fails. Publishing does not mend it.", "{n} checks fail. Publishing does not mend them.", errors.length)),
  h("ul", errors.map(({ message, keys }) => h("li", state.items.has(keys[0]) && `${state.items.get(keys[0]).title}: `, message))));

function matchRow({ key, id, requirement_ids: ids, reason }, { changes }, dropMatch) {
  const { title } = changes.find((change) => change.key === key);
  return h("div.change",
    h("div.bar", h("span.grow", `#${id} ${title}`), button(t("Drop the match"), () => dropMatch(key), "link", { "aria-label": t("Drop the match with #{id}", { id }) })),
    h("div.wrap.hint", ids.map((each) => badge(each, "changed")), reason));
}

function changeRow({ key, action, title, fields, reason }) {
  const type = state.items.get(key)?.type;
  const detail = [
    fields.length && t("writes: {fields}", { fields: fields.map(fieldName).join(", ") }),
    reason && (action === "conflict" ? t("{reason}, which is left alone", { reason }) : reason),
  ];
  return h(`div.change.bar.${type ?? ""}`, type && kind(type),
    h("span.grow", title, " ", h("span.hint", detail.filter(Boolean).join("; "))), badge(wordFor(action), action));
}
