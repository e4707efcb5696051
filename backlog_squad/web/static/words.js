// Every sentence that the page shows passes through here whole, with named placeholders.

const filled = (text, values) => text.replace(/\{(\w+)\}/g, (mark, name) => values[name] ?? mark);

export const t = (text, values = {}) => filled(text, values);

/** `count` chooses the form, and fills {count}. */
export const plural = (one, other, count, values = {}) => filled(count === 1 ? one : other, { count, ...values });

export const typeName = (type) => ({ feature: "Feature", story: "Story", task: "Task" })[type];

export const fieldName = (name) => ({
  title: t("Title"), description: t("Description"), criteria: t("Acceptance criteria"), contract: t("Contract"),
  estimate: t("Estimate"), priority: t("Priority"), requirement_ids: t("Requirements"), depends_on: t("Depends on"),
  predecessors: t("Depends on"), parent: t("Parent"), parent_key: t("Parent"), assumptions: t("Assumptions"),
  questions: t("Open questions"), files: t("Files to change"), new_files: t("Files to add"), note: t("Architecture note"),
})[name] ?? name;

/** The word for a state, an action or a kind that the server names by a code. */
export const wordFor = (code) => ({
  added: t("added"), changed: t("changed"), dropped: t("dropped"),
  create: t("create"), update: t("update"), conflict: t("conflict"), adopt: t("adopt"),
  obsolete: t("obsolete"), superseded: t("superseded"), closed: t("closed"), deleted: t("deleted"),
  error: t("error"), warning: t("warning"), assumption: t("assumption"), question: t("question"), not_assessed: t("not assessed"),
  listening: t("listening"), working: t("working"), away: t("away"), disconnected: t("disconnected"),
  open: t("open"), awaiting_approval: t("awaiting approval"), blocked: t("blocked"), done: t("done"),
  failed: t("failed"), cancelled: t("cancelled"), uncovered: t("uncovered"), todo: t("to do"), doing: t("doing"),
})[code] ?? code;
