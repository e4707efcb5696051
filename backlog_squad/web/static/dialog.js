// Modal forms.

import { h } from "./dom.js";
import { forget, recall, remember } from "./typed.js";
import { t } from "./words.js";

export function field(name, label, value, { rows, hint, ...attributes } = {}) {
  const control = h(rows ? "textarea" : "input", { name, rows, autocomplete: "off", "data-label": label, ...attributes });
  control.value = value ?? "";
  return h("label", label, hint && h("span.hint", hint), control);
}

export const checkbox = (name, label, checked, hint) =>
  h("label", h("input", { type: "checkbox", name, checked }), " ", label, hint && h("span.hint", hint));

const valuesOf = (form) => Object.fromEntries(new FormData(form));

/** It stays open, with what was typed, until `submit` succeeds. Under a `keep` key, that outlasts a reload too. */
export function dialog(title, body, { label, submit, style = "primary", careful = false, keep } = {}) {
  const error = h("p.error", { role: "alert" });
  const confirm = submit && h(`button.${style}`, label);
  const close = h("button", { type: "button", autofocus: careful, onclick: () => box.close() }, submit ? t("Cancel") : t("Close"));
  const form = h("form", h("h2", title), h("div.body", body), error, h("footer", close, confirm));
  const box = h("dialog", { "aria-label": title, onclose: () => (box.remove(), keep && forget(keep)) }, form);
  let typed = Boolean(keep) && restore(form, recall(keep));
  form.addEventListener("input", () => {
    typed = true;
    if (keep) remember(keep, valuesOf(form));
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !typed) return;
    event.preventDefault();
    typed = false;
    error.textContent = t("Press Esc again to discard what you typed.");
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(valuesOf(form));
      box.close();
    } catch (failure) {
      const control = form.elements[failure.field];
      error.textContent = control ? `${control.dataset.label}: ${failure.message}` : failure.message;
      control?.focus();
    } finally {
      confirm.disabled = false;
    }
  });
  document.body.append(box);
  box.showModal();
  return box;
}

function restore(form, values) {
  for (const control of values ? form.querySelectorAll("[name]:not([readonly])") : []) {
    if (control.type === "checkbox") control.checked = control.name in values;
    else control.value = values[control.name] ?? control.value;
  }
  return Boolean(values);
}

export const confirmLoss = (title, body, label, submit) =>
  dialog(title, [body].flat().map((part) => (typeof part === "string" ? h("p", part) : part)), { label, submit, style: "danger", careful: true });
