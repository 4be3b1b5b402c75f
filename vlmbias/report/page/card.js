"use strict";
// A card: one picture, with its answers by question and width.

const MOST_ROWS_ON_A_CARD = 6;

function answerRows(cases) {
  const rows = [];
  cases.forEach((each, nth) => {
    const fits = (row) => row.first.prompt === each.prompt && row.first.truth === each.truth && !row.cells.has(each.width);
    const row = rows.find(fits) ?? rows[rows.push({ first: each, cells: new Map() }) - 1];
    row.cells.set(each.width, nth);
  });
  return rows.sort((a, b) => a.first.question.localeCompare(b.first.question));
}

function answerButton(each, { matched = true, current = false }) {
  const moved = each.change && each.was;
  return html(
    "button",
    {
      class: `answer ${each.outcome}${each.change === "regressed" ? " lost" : ""}${matched ? "" : " unmatched"}`,
      title: [OUTCOMES[each.outcome].word, each.change].filter(Boolean).join(", "),
      tabindex: -1,
      "aria-current": current && "true",
      "data-case": each.id,
    },
    graded(each),
    moved ? html("small", {}, `was ${graded(each.was)}`) : null,
  );
}

function answerTable(cases, stateOf, mostRows = Infinity) {
  const widths = [...new Set(cases.map((each) => each.width))].sort((a, b) => a - b);
  const rows = answerRows(cases);
  const cell = (nth) => html("td", {}, nth == null ? null : answerButton(cases[nth], stateOf(nth)));
  const line = ({ first, cells }) =>
    html(
      "tr",
      {},
      html("th", { title: first.prompt }, first.question.replace(/^q(?=\d)/, "Q")),
      html("td", {}, html("b", {}, first.truth)),
      html("td", {}, first.bias ?? "–"),
      widths.map((width) => cell(cells.get(width))),
    );
  const headings = ["", "truth", "familiar", ...widths.map((width) => `${width} px`)];
  return html(
    "table",
    { class: "answers" },
    html("tr", {}, headings.map((heading) => html("th", {}, heading))),
    rows.slice(0, mostRows).map(line),
    rows.length > mostRows && html("tr", {}, html("th", { colspan: headings.length }, `and ${rows.length - mostRows} more`)),
  );
}

function cardNode(number, matches) {
  const card = cardAt(number);
  const changes = Map.groupBy(card.cases.filter((each) => each.change), (each) => each.change);
  const isControl = card.cases.every((each) => each.truth === each.bias);
  const about = [card.domain, card.condition !== "plain" && card.condition, isControl && "control"];
  return html(
    "article",
    { class: "card", tabindex: 0, "data-card": number },
    card.thumbnail
      ? html("img", { class: "thumbnail", src: `images/${card.thumbnail}`, alt: card.name, loading: "lazy" })
      : html("div", { class: "thumbnail" }, "no image kept"),
    html(
      "header",
      {},
      html("h3", { title: card.name }, card.name),
      html(
        "p",
        {},
        html("small", {}, about.filter(Boolean).join(" · ")),
        columns.change.names.filter((name) => changes.has(name)).map((name) => tag(name, `${changes.get(name).length} ${name}`)),
      ),
    ),
    answerTable(card.cases, (nth) => ({ matched: matches(number, nth) }), MOST_ROWS_ON_A_CARD),
  );
}
