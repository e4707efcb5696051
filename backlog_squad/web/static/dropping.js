// Files that are dragged onto the page. Over the conversation they are attached, and elsewhere they are the spec.

import { attach } from "./composer.js";
import { $, attempt } from "./dom.js";
import { useSpec } from "./spec.js";
import { state } from "./state.js";
import { t } from "./words.js";

const attaching = $("drop").querySelector("[data-as=file]");

/** By where the conversation is, and not by the event's target: the zones may not have been shown yet. */
function isOverConversation({ clientX: x, clientY: y }) {
  const { left, right, top, bottom } = attachingArea();
  return Boolean(state.open) && x > left && x < right && y > top && y < bottom;
}

/** In a narrow window the conversation fills the page, so only its lower half attaches. */
function attachingArea() {
  const { x, y, width, height } = $("talk").getBoundingClientRect();
  return width < innerWidth ? new DOMRect(x, y, width, height) : new DOMRect(x, y + height / 2, width, height / 2);
}

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  const { left, top, width, height } = attachingArea();
  Object.assign(attaching.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
  attaching.hidden = !state.open || !width;
  $("drop").hidden = $("app").hidden;
  for (const zone of $("drop").children) zone.classList.toggle("over", (zone === attaching) === isOverConversation(event));
});
$("drop").addEventListener("dragleave", (event) => ($("drop").hidden = !event.relatedTarget));
document.addEventListener("drop", (event) => {
  const files = [...event.dataTransfer.files];
  $("drop").hidden = true;
  if (!files.length) return;
  event.preventDefault();
  attempt(async () => {
    if (isOverConversation(event)) for (const file of files) await attach(file);
    else if (files.length > 1) throw new Error(t("A topic holds one spec. Drop one file."));
    else await useSpec(files[0], { dropped: true });
  })();
});
