// Every sentence that the page shows passes through here whole, with named placeholders.
// The translations are those of the product's one catalogue.

const { language, messages } = await (await fetch("/words.json")).json();

const filled = (text, values) => text.replace(/\{(\w+)\}/g, (mark, name) => values[name] ?? mark);

export const t = (text, values = {}) => filled(messages[text]?.[0] ?? text, values);

/** `n` chooses the form, and fills {n}. In each of our languages, only 1 is singular. */
export const plural = (one, several, n, values = {}) => filled((messages[one] ?? [one, several])[n === 1 ? 0 : 1], { n, ...values });

/** The texts and labels that index.html comes with. */
export function translatePage() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("title, body *")) {
    for (const node of element.childNodes) {
      if (node instanceof Text) node.data = node.data.replace(/\S(.*\S)?/, (text) => t(text));
    }
    for (const name of ["aria-label", "placeholder"]) {
      if (element.hasAttribute(name)) element.setAttribute(name, t(element.getAttribute(name)));
    }
  }
}

export const boardName = (board) => (board === "local board" ? t("local board") : board);

export const typeName = (type) => ({ feature: t("Feature"), story: t("Story"), task: t("Task") })[type];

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
