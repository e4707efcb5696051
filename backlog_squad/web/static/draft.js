// The pane beside the conversation, and its views of the draft.

import { download } from "./api.js";
import { boardView, readBoard } from "./board.js";
import { $, badge, button, draw, empty, h, pickFile, prose } from "./dom.js";
import { drawItem, findingEntry, isCheck, itemLink } from "./item.js";
import { drawJob } from "./job.js";
import { reviewPlan } from "./publish.js";
import { decide, questionList } from "./questions.js";
import { draftAgain, showOptions, useSpec } from "./spec.js";
import { isBusy, state, update } from "./state.js";
import { isLive, taskList } from "./tasks.js";
import { backlogTree, growingTree } from "./tree.js";
import { boardName, t } from "./words.js";

export function drawDraft() {
  const { version, draft, tab, open } = state;
  const backlog = draft?.backlog;
  draw($("draft-head"), [version, isBusy()], heading);
  drawJob();
  const checks = backlog?.findings.filter(isCheck) ?? [];
  const tabs = {
    backlog: [t("Backlog")],
    coverage: [t("Coverage"), backlog && badge(`${backlog.coverage.covered}/${backlog.coverage.total}`, backlog.coverage.missing.length ? "error" : "good")],
    questions: [t("Questions"), count(backlog?.questions ?? [])],
    checks: [t("Checks"), count(checks)],
    board: [t("Status")],
    note: [t("Note")],
    work: [t("Work"), count(open?.tasks.filter(isLive) ?? [])],
  };
  draw($("tabs"), [tab, version, open?.tasks], () => Object.entries(tabs).map(([name, label]) =>
    button(label, () => showTab(name), "", { id: `tab-${name}`, role: "tab", "aria-selected": `${name === tab}`, tabindex: name === tab ? 0 : -1 })));
  $("panel").setAttribute("aria-labelledby", `tab-${tab}`);

  const views = {
    backlog: backlogTree,
    coverage: () => coverage(backlog),
    questions: () => questionList(itemLink),
    checks: () => (checks.length ? checks.map((each) => findingEntry(each, true)) : empty(t("The checks found nothing"), t("They run again after every change."))),
    board: boardView,
    note: () => prose(backlog.note || t("Bic has not written the architecture note yet.")),
  };
  const growing = isBusy() && (open.job.progress?.items ?? []);
  if (tab === "work") draw($("panel"), [tab, open?.tasks], taskList);
  else if (backlog) draw($("panel"), [tab, version, tab === "board" && state.board], views[tab]);
  else draw($("panel"), [Boolean(open), version, growing], () => open && (growing ? growingTree(growing) : noDraft()));
  drawItem();
}

function showTab(tab) {
  update({ tab });
  $("panel").scrollTop = 0;
  if (tab === "board" && state.draft?.on_board) readBoard();
}

const count = (list) => list.length > 0 && badge(`${list.length}`, "");

$("tabs").addEventListener("keydown", (event) => {
  const next = { ArrowRight: event.target.nextElementSibling, ArrowLeft: event.target.previousElementSibling }[event.key];
  next?.focus();
  next?.click();
});

function heading() {
  const { backlog, source, published_report: report } = state.draft ?? {};
  const board = boardName(backlog?.board);
  const standing = backlog && (backlog.published ? t("Published to {board}", { board }) : t("Draft for {board}", { board }));
  return [
    h("div.grow", h("h2.clip", backlog?.name ?? t("Draft")), h("div.hint.clip", { title: standing }, standing ?? source)),
    report && button(t("Report"), () => download(report), "quiet", { title: t("Download the report of the last publication") }),
    button(t("Options"), showOptions, "quiet", { disabled: isBusy() }),
    backlog && button(t("Publish…"), () => reviewPlan(), "primary", { "aria-disabled": isBusy() && "true" }),
  ];
}

function noDraft() {
  const choose = (style) => button(t("Choose a spec"), () => pickFile(useSpec), style);
  if (state.draft) return empty(t("Not drafted yet"), t("The topic keeps {source}.", state.draft), button(t("Draft it"), () => draftAgain(), "primary"), choose());
  return empty(t("Drop a spec here"), t("Markdown, text, Word, PDF or HTML. Nothing is written to the board until you approve it."), choose("primary"));
}

function coverage({ requirements, set_aside }) {
  const isMissing = ({ stories, dismissed }) => !stories.length && dismissed == null;
  return [
    requirements.toSorted((a, b) => isMissing(b) - isMissing(a)).map((each) => h("div.entry",
      h("div.bar", h("strong.grow", each.id), isMissing(each) && badge(t("no Story"), "error"), each.dismissed != null && badge(t("set aside"), ""),
        isMissing(each) ? button(t("Cover it again"), () => draftAgain())
          : button(t("Decide"), () => decide(each.id, each.text), "link", { "aria-label": t("Decide on {id}", each) })),
      prose(each.text),
      each.dismissed && h("p.hint", each.dismissed),
      each.stories.map(itemLink))),
    set_aside.length > 0 && h("h3", t("Set aside while reading the spec")),
    set_aside.map(({ text, reason }) => h("details.entry", h("summary", `${reason}: ${text.slice(0, 60)}`), prose(text))),
  ];
}
