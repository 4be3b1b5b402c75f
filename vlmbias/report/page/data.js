"use strict";
// The cards: which match a view, and their details, which are loaded when first wanted.

const { sizes, columns, cardsAChunk } = vlmbias.index;
const starts = new Uint32Array(sizes.length + 1);
sizes.forEach((size, card) => (starts[card + 1] = starts[card] + size));
const loading = [];

function loadChunk(number) {
  loading[number] ??= new Promise((resolve, reject) => {
    const src = `assets/cards-${number}.js`;
    const onerror = () => reject(new Error(`${src} is missing. Keep the report's folder whole.`));
    document.head.append(html("script", { src, onload: resolve, onerror }));
  });
  return loading[number];
}

function loadCards(cards) {
  return Promise.all(cards.map((card) => loadChunk(Math.floor(card / cardsAChunk))));
}

function cardAt(card) {
  return vlmbias.chunks[Math.floor(card / cardsAChunk)]?.[card % cardsAChunk];
}

function mentions(each, words) {
  each.searched ??= [each.id, each.reply?.join(""), each.reasoning, each.error].join("\n").toLowerCase();
  return each.searched.includes(words);
}

// A test of whether a card's nth case is in the view.
async function matcher(view) {
  const wanted = Object.entries(columns)
    .filter(([name]) => view.get(name))
    .map(([name, column]) => [column.codes, column.names.indexOf(view.get(name))]);
  const words = (view.get("search") ?? "").trim().toLowerCase();
  if (words) await loadCards([...sizes.keys()]);
  return (card, nth) =>
    wanted.every(([codes, code]) => codes[starts[card] + nth] === code) &&
    (!words || mentions(cardAt(card).cases[nth], words));
}

function matching(matches) {
  const cards = [];
  let cases = 0;
  sizes.forEach((size, card) => {
    const before = cases;
    for (let nth = 0; nth < size; nth++) cases += matches(card, nth);
    if (cases > before) cards.push(card);
  });
  return { cards, cases };
}

// Looks among the `likely` cards first, which spares loading all the others.
async function findCase(id, likely) {
  for (const cards of [likely, [...sizes.keys()]]) {
    await loadCards(cards);
    for (const card of cards) {
      const nth = cardAt(card).cases.findIndex((each) => each.id === id);
      if (nth >= 0) return { card, nth };
    }
  }
  return null;
}
