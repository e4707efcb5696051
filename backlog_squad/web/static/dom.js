// Builds the page. A string always becomes a text node, never markup.

import { t, typeName } from "./words.js";

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("p.hint", {title: "..."}, "text", node). Empty children and attributes are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const drawn = new WeakMap();

/** Redraw only when `inputs` differ from last time, and keep the keyboard's place. */
export function draw(node, inputs, build) {
  const signature = JSON.stringify(inputs);
  if (drawn.get(node) === signature) return;
  drawn.set(node, signature);
  const controls = () => [...node.querySelectorAll("button, a, input, [tabindex]")];
  const name = (control) => control.id || control.textContent;
  const focused = controls().find((control) => control === document.activeElement);
  node.replaceChildren(...present([build()]));
  if (focused) controls().find((control) => name(control) === name(focused))?.focus({ preventScroll: true });
}

export function toast(text) {
  const close = () => $("toast").replaceChildren();
  $("toast").replaceChildren(h("div.bar", h("span.grow.text", text), button(t("Dismiss"), close, "quiet")));
}

/** A handler that runs once at a time, and shows its failure. */
export function attempt(action) {
  let running = false;
  return async (event) => {
    if (running) return;
    running = true;
    $("toast").replaceChildren();
    try {
      await action(event);
    } catch (error) {
      toast(error.message);
    } finally {
      running = false;
    }
  };
}

// The first click may have put another button under the pointer, which the second one must not press.
document.addEventListener("click", (event) => {
  const pressed = event.target.closest("button");
  if (!pressed || (event.detail < 2 && pressed.getAttribute("aria-disabled") !== "true")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

export const button = (label, action, style = "", attributes = {}) =>
  h(`button.${style}`, { type: "button", onclick: attempt(action), ...attributes }, label);
export const badge = (text, style = text) => h(`span.badge.${style}`, text);
export const kind = (type) => h(`span.kind.${type}`, { title: typeName(type) }, typeName(type)[0]);
export const empty = (title, text, ...buttons) =>
  h("div.empty", h("h2", title), h("p", text), h("div.wrap", buttons));
export const facts = (pairs) =>
  h("dl", pairs.map(([name, value]) => value && [h("dt", name), h("dd", value)]));

export function pickFile(use) {
  const input = h("input", { type: "file", onchange: attempt(() => use(input.files[0])) });
  input.click();
}

/** Text with its fenced code, headings, bold and inline code shown as such. `word` may dress @ and # names. */
export function prose(text, word = (name) => name) {
  const piece = (part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("`")) return h("code", part.slice(1, -1));
    if (part.startsWith("**")) return h("strong", part.slice(2, -2));
    return /^#+ /.test(part) ? h("strong", part.replace(/^#+ /, "")) : word(part);
  };
  const marks = /(`[^`\n]+`|(?<![\p{L}\d*])\*\*(?!\s)[^*\n]+\*\*(?![\p{L}\d*])|^#{2,6} .+|(?<![\p{L}\d/&@#])[@#][\p{L}\d_]+(?:-+[\p{L}\d_]+)*)/mu;
  return text
    .split(/^```[\w+#-]{0,20}\n([^]*?)^```$\n?/m)
    .map((block, index) => (index % 2 ? h("pre", block) : block && h("p.text", block.split(marks).map(piece))));
}
