// What the person has typed and not yet sent. It outlasts a reload, and ends with the tab.

export const recall = (key) => JSON.parse(sessionStorage.getItem(key));
export const forget = (key) => sessionStorage.removeItem(key);

export function remember(key, value) {
  if (value) sessionStorage.setItem(key, JSON.stringify(value));
  else forget(key);
}

/** The same control, with what was last typed in it under this key. */
export function remembering(key, control) {
  control.value = recall(key) ?? control.value;
  control.addEventListener("input", () => remember(key, control.value));
  return control;
}
