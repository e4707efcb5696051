// Above the draft: the job under way, or what stands in the draft's way, with the button that continues.

import { send } from "./api.js";
import { $, button, draw, h } from "./dom.js";
import { reviewPlan } from "./publish.js";
import { draftAgain, showOptions } from "./spec.js";
import { inSquad, state, topicPath } from "./state.js";
import { compareRewrite } from "./versions.js";
import { t } from "./words.js";

const doing = ({ kind, progress }) => ({
  bic: t("Bic is working on the architecture note"), mimi: t("Mimi is working on the Features"),
  givaldo: t("Givaldo is working on the Stories"), jaiminho: t("Jaiminho is working on the Tasks"),
})[progress?.agent] ?? { draft: t("Drafting"), revise: t("Revising the draft"), publish: t("Publishing") }[kind];
const isLong = (job) => ["draft", "revise", "publish"].includes(job?.kind);
const banner = (style, text, ...buttons) => h(`div.note.${style}`, h("p.text", text), h("div.wrap", buttons));

export function drawJob() {
  const job = state.open?.job;
  const { items, ...progress } = job?.progress ?? {};
  draw($("job"), [job?.id, job?.state, job?.stopping, progress, state.version], () =>
    job?.state === "running" && isLong(job) ? running(job, progress) : obstacles(job));
}

function running(job, { detail, until, written, total }) {
  const headline = job.stopping ? t("Stopping") : total ? t("Writing {written} of {total}", { written, total }) : doing(job);
  return [
    h("div.bar", h("span.spinner"), h("strong.grow", headline), button(t("Stop"), () => send(topicPath("/stop")))),
    total > 0 && h("progress", { value: written, max: total }),
    detail && h("p.hint", until ? t("Waiting until {time}: {detail}", { time: new Date(until * 1000).toLocaleTimeString(), detail }) : detail),
  ];
}

function obstacles(job) {
  const { half_published: half, backlog } = state.draft ?? {};
  const failed = isLong(job) && job.problem;
  const publish = () => reviewPlan();
  return [
    half && banner("bad", t("The publication stopped partway, so the board has only part of this backlog. Continuing writes nothing twice."),
      button(t("Continue publishing"), publish, "primary")),
    failed && !(half && job.kind === "publish") && failure(job),
    backlog?.rewrites.map((rewrite) => banner("", t('The squad has another version of your edit of "{title}".', state.items.get(rewrite.key)),
      button(t("Compare"), () => compareRewrite(rewrite), "primary"))),
    !(failed && job.kind === "draft") && backlog?.gaps.length > 0 && banner("", backlog.gaps.join("\n"), button(t("Fill the gaps"), () => draftAgain())),
  ];
}

function failure({ kind, state: ending, problem }) {
  const asked = state.messages.findLast(({ author, to }) => author === "you" && to.some(inSquad));
  const repeat = () => send(topicPath("/messages"), { text: asked.text, keys: asked.payload?.keys ?? [] });
  const next = {
    draft: button(t("Draft again"), () => draftAgain(), "primary"),
    revise: asked && state.open.job.started_by === "you" && button(t("Ask again"), repeat, "primary"),
    publish: button(t("Publish again"), () => reviewPlan(), "primary"),
  }[kind];
  return banner("bad", problem, next, ending === "failed" && [
    button(t("Options"), showOptions),
    h("span.hint", t("A key or a model that you correct in .env is used at once, with no restart.")),
  ]);
}
