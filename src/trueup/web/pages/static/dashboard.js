// Conveniences only: every page works without this script.
"use strict";

const root = document.documentElement;
const all = (selector) => [...document.querySelectorAll(selector)];
const boxes = () => all('input[type="checkbox"][name="finding"]');
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  root.dataset.theme = localStorage.theme = next;
}

function moveRow(step) {
  const links = all("[data-row]");
  const row = document.activeElement.closest("tr") ?? document.activeElement;
  const at = row === document.body ? -1 : links.findIndex((link) => row.contains(link));
  links[Math.max(0, Math.min(links.length - 1, at + step))]?.focus();
}

const KEYS = {
  "/": () => document.querySelector('input[type="search"]')?.select(),
  "?": () => document.getElementById("keys")?.togglePopover(),
  j: () => moveRow(1),
  k: () => moveRow(-1),
  x: () => document.activeElement.closest("tr")?.querySelector('[name="finding"]')?.click(),
};
let afterG = false;

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches('input:not([type="checkbox"]), select, textarea');
  if (typing && event.key === "Escape") event.target.blur();
  if (typing && event.key === "Enter" && event.target.closest(".bulk")) {
    // A field beside a button of its own presses that. The reason is for any of them.
    event.preventDefault();
    const owner = event.target.form.elements.owner;
    const field = event.target.name === "reason" && owner?.value ? owner : event.target;
    field.closest("[data-pair]")?.querySelector("button").click();
  }
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const page = afterG && all("[data-go]").find((link) => link.dataset.go === event.key);
  afterG = event.key === "g";
  if (page) page.click();
  else if (Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

document.addEventListener("click", (event) => {
  if (event.target.matches("[data-theme-switch]")) switchTheme();
  if (event.target.matches("[data-back]") && document.referrer.startsWith(`${location.origin}/`)) {
    event.preventDefault();
    history.back();
  }
});

// A tick is kept by its finding's revision, so that after Back it is on that finding, as it was seen.
const revisionOf = (box) => box.nextElementSibling.value;

const matching = () => document.querySelector('input[type="checkbox"][name="matching"]');

function noteTicks() {
  const ticked = boxes().filter((box) => box.checked).map(revisionOf);
  const unticked = boxes().length - ticked.length;
  if (matching() && !ticked.length) matching().checked = false;
  const count = matching()?.checked ? matching().dataset.total - unticked : ticked.length;
  all("[data-selected]").forEach((label) => (label.textContent = `${count.toLocaleString("en")} selected`));
  all("[data-all]").forEach((box) => (box.checked = !unticked));
  if (String(ticked) !== String(history.state?.ticked ?? [])) history.replaceState({ ticked }, "");
}

document.addEventListener("change", ({ target }) => {
  const ticksAll = target.matches("[data-all]") || (target === matching() && target.checked);
  if (ticksAll) boxes().forEach((box) => (box.checked = target.checked));
  noteTicks();
});

addEventListener("pageshow", ({ persisted }) => {
  if (persisted) return location.reload(); // the browser kept the page, which may be out of date
  const ticked = document.querySelector("[data-answer]") ? [] : (history.state?.ticked ?? []);
  boxes().forEach((box) => (box.checked ||= ticked.includes(revisionOf(box))));
  noteTicks();
});

// Keep the URL short enough to share.
document.addEventListener("formdata", ({ target, formData }) => {
  if (!target.matches("[data-filters]")) return;
  for (const [name, value] of [...formData]) {
    if (value === "") formData.delete(name);
  }
});
