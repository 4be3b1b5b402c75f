"use strict";
// Everything on the page is built from nodes and text, never from markup.

const vlmbias = { index: null, chunks: [] };

const OUTCOMES = {
  correct: { sign: "✓", word: "correct" },
  biased: { sign: "◆", word: "biased" },
  wrong: { sign: "✕", word: "wrong" },
  no_answer: { sign: "?", word: "no answer" },
  truncated: { sign: "…", word: "truncated" },
  error: { sign: "!", word: "error" },
};

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function graded({ outcome, answer }) {
  return `${OUTCOMES[outcome].sign} ${answer ?? ""}`.trim();
}

function tag(name, text = name) {
  return html("span", { class: `tag ${name.replace(" ", "-")}` }, text);
}
