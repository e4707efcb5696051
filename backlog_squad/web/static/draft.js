// The pane beside the conversation: the job under way, and the views of the draft.

import { send } from "./api.js";
import { $, badge, button, draw, empty, h, pickFile, prose } from "./dom.js";
import { drawItem, findingEntry } from "./item.js";
import { reviewPlan } from "./publish.js";
import { draftAgain, showOptions, useSpec } from "./spec.js";
import { SQUAD, capital, isBusy, state, topicPath, update } from "./state.js";
import { isLive, taskList } from "./tasks.js";
import { backlogTree, growingTree, reveal } from "./tree.js";

const DOING = { draft: "Drafting", revise: "Revising the draft", publish: "Publishing" };
const isQuestion = ({ kind }) => kind === "question" || kind === "assumption";

export function drawDraft() {
  const { version, draft, tab, open } = state;
  const backlog = draft?.backlog;
  draw($("draft-head"), [version, isBusy()], heading);
  drawJob(open?.job);
  const questions = backlog?.findings.filter(isQuestion) ?? [];
  const checks = backlog?.findings.filter((finding) => !isQuestion(finding)) ?? [];
  const tabs = {
    backlog: ["Backlog"],
    coverage: ["Coverage", backlog && badge(`${backlog.coverage.covered}/${backlog.coverage.total}`, backlog.coverage.missing.length ? "error" : "good")],
    questions: ["Questions", count(questions)],
    checks: ["Checks", count(checks)],
    note: ["Note"],
    work: ["Work", count(open?.tasks.filter(isLive) ?? [])],
  };
  draw($("tabs"), [tab, version, open?.tasks], () => Object.entries(tabs).map(([name, label]) =>
    button(label, () => showTab(name), "", { id: `tab-${name}`, role: "tab", "aria-selected": `${name === tab}`, tabindex: name === tab ? 0 : -1 })));

  const views = {
    backlog: backlogTree,
    coverage: () => coverage(backlog),
    questions: () => findings(questions, "No open questions", "What the squad could not tell from the spec is listed here."),
    checks: () => findings(checks, "The checks found nothing", "They run again after every change."),
    note: () => prose(backlog.note || "Bic has not written the architecture note yet."),
  };
  const growing = isBusy() && (open.job.progress?.items ?? []);
  if (tab === "work") draw($("panel"), [tab, open?.tasks], taskList);
  else if (backlog) draw($("panel"), [tab, version], views[tab]);
  else draw($("panel"), [Boolean(open), version, growing], () => open && (growing ? growingTree(growing) : noDraft()));
  drawItem();
}

function showTab(tab) {
  update({ tab });
  $("panel").scrollTop = 0;
}

const count = (list) => list.length > 0 && badge(`${list.length}`, "");
const findings = (list, title, text) => (list.length ? list.map((each) => findingEntry(each, true)) : empty(title, text));

$("tabs").addEventListener("keydown", (event) => {
  const next = { ArrowRight: event.target.nextElementSibling, ArrowLeft: event.target.previousElementSibling }[event.key];
  next?.focus();
  next?.click();
});

function heading() {
  const backlog = state.draft?.backlog;
  const standing = backlog && `${backlog.published ? "Published to" : "Draft for"} ${backlog.board}`;
  return [
    h("div.grow", h("h2.clip", backlog?.name ?? "Draft"), h("div.hint.clip", { title: standing }, standing ?? state.draft?.source)),
    button("Options", showOptions, "quiet", { disabled: isBusy() }),
    backlog && button("Publish…", () => reviewPlan(topicPath()), "primary", { "aria-disabled": isBusy() && "true" }),
  ];
}

function noDraft() {
  const choose = (style) => button("Choose a spec", () => pickFile(useSpec), style);
  if (state.draft) return empty("Not drafted yet", `The topic keeps ${state.draft.source}.`, button("Draft it", () => draftAgain(), "primary"), choose());
  return empty("Drop a spec here", "Markdown, text, Word, PDF or HTML. Nothing is written to the board until you approve it.", choose("primary"));
}

function drawJob(job) {
  const { agent, step, detail, until, written, total } = job?.progress ?? {};
  const gaps = state.draft?.backlog?.gaps ?? [];
  draw($("job"), [job?.id, job?.state, job?.stopping, agent, step, detail, until, written, gaps], () => {
    if (job?.state === "running" && DOING[job.kind]) {
      const doing = agent ? `${capital(agent)} is working on the ${SQUAD[agent] ?? step}` : DOING[job.kind];
      return [
        h("div.bar", h("span.spinner"), h("strong.grow", job.stopping ? "Stopping" : total ? `Writing ${written} of ${total}` : doing),
          button("Stop", () => send(topicPath("/stop")))),
        total > 0 && h("progress", { value: written, max: total }),
        detail && h("p.hint", until ? `Waiting until ${new Date(until * 1000).toLocaleTimeString()}: ${detail}` : detail),
      ];
    }
    if (job?.problem && ["draft", "publish"].includes(job.kind)) {
      return h("div.note.bad.bar", h("span.grow.text", job.problem), job.kind === "draft" && button("Draft again", () => draftAgain()));
    }
    return gaps.length > 0 && h("div.note.bar", h("span.grow.text", gaps.join("\n")), button("Fill the gaps", () => draftAgain()));
  });
}

function coverage({ requirements, set_aside }) {
  const isMissing = ({ stories, dismissed }) => !stories.length && dismissed == null;
  return [
    requirements.toSorted((a, b) => isMissing(b) - isMissing(a)).map((each) => h("div.entry",
      h("div.bar", h("strong.grow", each.id), isMissing(each) && badge("no Story", "error"), each.dismissed != null && badge("set aside", "")),
      prose(each.text),
      each.dismissed && h("p.hint", each.dismissed),
      h("div.wrap", each.stories.map((key) => button(state.items.get(key).title, () => reveal(key), "link"))))),
    set_aside.length > 0 && h("h3", "Set aside while reading the spec"),
    set_aside.map(({ text, reason }) => h("details.entry", h("summary", `${reason}: ${text.slice(0, 60)}`), prose(text))),
  ];
}
