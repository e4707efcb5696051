"use strict";
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const box = document.getElementById("search.box");
  const status = document.getElementById("search.status");
  const folds = all("details");
  const entries = all("[data-entry]");
  const filtered = all("[data-entry], [data-group]");
  let texts, openBeforeSearch, openBeforePrint;

  const remember = () => folds.map((details) => details.open);
  const restore = (states) => folds.forEach((details, n) => (details.open = states[n]));

  function uncover(element) {
    for (let parent = element; parent; parent = parent.parentElement) {
      parent.hidden = false;
      if (parent !== element && parent.matches("details")) parent.open = true;
    }
  }

  function search() {
    const terms = fold(box.value).split(/\s+/).filter(Boolean);
    if (openBeforeSearch) restore(openBeforeSearch);
    openBeforeSearch = terms.length ? remember() : undefined;
    filtered.forEach((element) => (element.hidden = terms.length > 0));
    status.textContent = "";
    if (!terms.length) return;

    // An entry's own text leaves out that of the items under it.
    texts ??= entries.map((entry) =>
      fold(all(":scope > [data-text]", entry).map((part) => part.textContent).join(" ")),
    );
    const found = entries.filter((_, n) => terms.every((term) => texts[n].includes(term)));
    for (const entry of found) {
      uncover(entry);
      if (entry.matches(".story")) all(".task", entry).forEach((task) => (task.hidden = false));
    }
    status.textContent = found.length ? `${status.dataset.some} ${found.length}` : status.dataset.none;
  }

  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    if (!target) return;
    if (target.closest("[hidden]")) {
      box.value = "";
      search();
    }
    uncover(target);
    if (target.matches("details")) {
      target.open = true;
      target.firstElementChild.focus({ preventScroll: true });
    }
    target.scrollIntoView();
  }

  box.addEventListener("input", () => {
    search();
    const main = status.parentElement;
    if (main.getBoundingClientRect().top < 0) main.scrollIntoView();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== box && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      box.focus();
    }
  });
  document.addEventListener("click", (event) => {
    // A second click on the same link changes no hash.
    const link = event.target.closest("a[href^='#']");
    if (link && link.hash === location.hash) reveal(link.hash);
    const wanted = event.target.dataset.open;
    if (wanted) all("details.item").forEach((item) => (item.open = wanted === "all"));
  });
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("beforeprint", () => {
    openBeforePrint = remember();
    folds.forEach((details) => (details.open = true));
  });
  addEventListener("afterprint", () => restore(openBeforePrint));

  all("[data-scripted]").forEach((control) => (control.hidden = false));
  reveal(location.hash);
})();
