"use strict";
// The view lives in the URL. Every control changes that, and the page follows.

const CARDS_A_PAGE = 36;
const FILTERS = {
  domain: "All domains",
  outcome: "Any outcome",
  change: "Any change",
  question: "All questions",
  width: "All widths",
  condition: "All conditions",
  picture: "Changed and controls",
  cause: "Any cause",
  broke: "First broke at…",
};
const [form, grid, pages, tally] = ["filters", "cards", "pages", "matches"].map((id) => document.getElementById(id));
let shown = { key: null, cards: [], page: [], matches: () => true, opened: null };
let renderings = 0;

function currentView() {
  return new URLSearchParams(location.hash.slice(1));
}

function go(changes, { replace = false } = {}) {
  const view = currentView();
  for (const [name, value] of Object.entries(changes)) value ? view.set(name, value) : view.delete(name);
  history[replace ? "replaceState" : "pushState"](null, "", `#${view}`);
  return render();
}

async function render() {
  const turn = ++renderings;
  const view = currentView();
  const id = view.get("case");
  view.delete("case");
  try {
    if (shown.key !== `${view}`) {
      const matches = await matcher(view);
      const { cards, cases } = matching(matches);
      const last = Math.max(1, Math.ceil(cards.length / CARDS_A_PAGE));
      const number = Math.min(last, Math.max(1, parseInt(view.get("page")) || 1));
      const page = cards.slice((number - 1) * CARDS_A_PAGE, number * CARDS_A_PAGE);
      await loadCards(page);
      if (turn !== renderings) return;
      shown = { key: `${view}`, cards, page, matches };
      drawFilters(view);
      drawPage(number, last, cases);
    }
    const opened = id ? await findCase(id, shown.page) : null;
    if (turn !== renderings) return;
    shown.opened = opened;
    if (opened) showCase(opened);
    else dialog.close();
  } catch (error) {
    tally.value = error.message;
  }
}

function drawFilters(view) {
  for (const control of form.querySelectorAll("[name]")) {
    if (control !== document.activeElement || control.tagName === "SELECT") control.value = view.get(control.name) ?? "";
    control.classList.toggle("chosen", Boolean(control.value));
  }
}

function drawPage(number, last, cases) {
  tally.value = `${counted(cases, "case")} on ${counted(shown.cards.length, "picture")}`;
  grid.replaceChildren(...shown.page.map((card) => cardNode(card, shown.matches)));
  const turnTo = (page, label) =>
    html("button", { disabled: page < 1 || page > last, onclick: () => go({ page }).then(showGallery) }, label);
  pages.replaceChildren(...(last > 1 ? [turnTo(number - 1, "Previous"), `Page ${number} of ${last}`, turnTo(number + 1, "Next")] : []));
}

function showGallery() {
  document.getElementById("gallery").scrollIntoView();
}

function mostTelling(card) {
  const weight = (each) => (each.change === "regressed" ? 8 : each.change ? 4 : 0) + (each.outcome === "biased" ? 2 : each.outcome !== "correct");
  const cases = cardAt(card).cases.filter((_, nth) => shown.matches(card, nth));
  return cases.reduce((best, each) => (weight(each) > weight(best) ? each : best)).id;
}

function focusCard(card) {
  grid.querySelector(`[data-card="${card}"]`)?.focus();
}

async function moveFrom(card, by) {
  const place = card == null ? shown.cards.indexOf(shown.page[0]) : shown.cards.indexOf(card) + by;
  const next = shown.cards[place];
  if (next === undefined) return;
  await loadCards([next]);
  const page = Math.floor(place / CARDS_A_PAGE) + 1;
  await go({ page: page > 1 && page, case: dialog.open && mostTelling(next) }, { replace: true });
  if (!dialog.open) focusCard(next);
}

function keyActions() {
  if (shown.opened) {
    const { card, nth } = shown.opened;
    const { cases } = cardAt(card);
    const answer = (by) => () => go({ case: cases.at((nth + by) % cases.length).id }, { replace: true });
    const [next, previous] = [() => moveFrom(card, 1), () => moveFrom(card, -1)];
    const n = () => document.getElementById("numbers").click();
    return { j: next, ArrowRight: next, k: previous, ArrowLeft: previous, ArrowDown: answer(1), ArrowUp: answer(-1), n, z: toggleZoom };
  }
  const focused = document.activeElement.closest(".card");
  const card = focused ? Number(focused.dataset.card) : null;
  const move = (by) => () => moveFrom(card, by);
  const anywhere = { j: move(1), k: move(-1), "/": () => form.search.focus() };
  if (!focused) return anywhere;
  const row = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const Enter = () => go({ case: mostTelling(card) });
  return { ...anywhere, ArrowRight: move(1), ArrowLeft: move(-1), ArrowDown: move(row), ArrowUp: move(-row), Enter };
}

function filterNodes() {
  const label = (name) => vlmbias.index.labels[name] ?? OUTCOMES[name]?.word ?? name;
  return Object.entries(FILTERS)
    .filter(([name]) => columns[name].names.length > 1 || (name === "outcome" && sizes.length))
    .map(([name, any]) =>
      html(
        "select",
        { name, "aria-label": name },
        html("option", { value: "" }, any),
        columns[name].names.filter(Boolean).map((value) => html("option", { value }, name === "domain" ? value : label(value))),
      ),
    );
}

form.prepend(...filterNodes());
document.getElementById("outcome-legend").append(
  ...Object.entries(OUTCOMES).map(([name, { sign, word }]) => html("span", {}, html("span", { class: `mark ${name}` }, sign), ` ${word}`)),
);

form.addEventListener("input", ({ target }) => go({ [target.name]: target.value, page: null }, { replace: target.name === "search" }));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  focusCard(shown.page[0]);
});
form.addEventListener("reset", () => go(Object.fromEntries([...currentView().keys()].map((name) => [name, null]))));

document.querySelector("main").addEventListener("click", (event) => {
  const within = (selector) => event.target.closest(selector);
  if (within("[data-case], [data-jump]")) event.preventDefault();
  if (within("[data-case]")) go({ case: within("[data-case]").dataset.case }, { replace: dialog.open });
  else if (within("[data-step]")) moveFrom(shown.opened.card, Number(within("[data-step]").dataset.step));
  else if (within(".card")) go({ case: mostTelling(Number(within(".card").dataset.card)) });
  else if (within("[data-jump]")) document.querySelector(within("a").hash).scrollIntoView();
  else if (within("a[href^='#']")) showGallery();
  else if (event.target === dialog) dialog.close();
});

dialog.addEventListener("close", async () => {
  const { opened } = shown;
  if (!opened || dialog.open) return;
  await go({ case: null });
  focusCard(opened.card);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input[type=search], select")) return;
  const action = keyActions()[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("hashchange", render);
render().then(() => location.hash.includes("=") && showGallery());
