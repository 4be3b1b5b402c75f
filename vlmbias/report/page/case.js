"use strict";
// One case, opened: what was sent, what came back, and the same for its twin.

const dialog = document.getElementById("case");
let toggleZoom = () => {};

function said({ outcome, answer }) {
  const { sign, word } = OUTCOMES[outcome];
  return [html("span", { class: `mark ${outcome}` }, `${sign} ${word}`), answer == null ? "" : `: said ${answer}`];
}

function finding(each) {
  const familiar = each.bias == null || each.bias === each.truth ? "" : `, and the familiar answer ${each.bias}`;
  return html(
    "div",
    {},
    html("p", { class: "finding" }, said(each), " ", each.change ? tag(each.change) : null),
    html("p", {}, `The truth is ${each.truth}${familiar}.`),
    each.was ? html("p", {}, "Baseline: ", said(each.was)) : null,
    each.brokeAt ? html("p", {}, `It first broke at ${each.brokeAt}.`) : null,
    each.draws ? html("p", {}, `All askings: ${each.draws.map(graded).join(", ")}`) : null,
  );
}

function block(heading, ...content) {
  return html("div", {}, html("h3", {}, heading), content);
}

function folded(heading, text) {
  return html("details", {}, html("summary", {}, heading), html("pre", {}, text));
}

function reply(each) {
  if (each.error) return block("Error", html("pre", {}, each.error));
  if (!each.reply) return html("small", {}, "A baseline keeps no replies.");
  const [before, answer, after] = each.reply;
  const bare = each.answer != null && !each.inFormat ? " (not in the format asked for)" : "";
  const text = before || answer || after ? [before, answer ? html("mark", {}, answer) : null, after] : "(empty)";
  const { input, output, reasoning } = each.tokens;
  const tokens = output ? `${input} tokens in, ${output} out${reasoning ? ` (${reasoning} of reasoning)` : ""} · ` : "";
  return block(`Reply${bare}`, html("pre", { id: "reply" }, text), html("small", {}, `${tokens}${each.seconds.toFixed(2)} s`));
}

function cropNode({ image, box, holdsAll }) {
  const held = holdsAll == null ? "" : holdsAll ? "✓ holds every counted element" : "✕ misses a counted element";
  const picture = image ? html("img", { src: `images/${image}`, alt: `Crop ${box.join(", ")}` }) : null;
  return html("figure", {}, picture, html("small", {}, held || box.join(", ")));
}

function copyButton(each) {
  if (!vlmbias.index.command) return null;
  const command = `${vlmbias.index.command} ${each.argument}`;
  const shown = html("pre", { id: "command", hidden: true }, command);
  const onclick = async ({ target }) => {
    shown.hidden = false;
    try {
      await navigator.clipboard.writeText(command);
      target.textContent = "Copied";
    } catch {
      // A page served without HTTPS has no clipboard.
      getSelection().selectAllChildren(shown);
    }
  };
  return [html("button", { id: "copy", onclick }, "Copy the command for this case"), shown];
}

function stage(card, each) {
  const exact = each.image ? `As sent, ${each.size.join(" × ")} px` : "A thumbnail; --report-images all keeps the image";
  const figure = (heading, note, picture) =>
    html("figure", {}, html("figcaption", {}, heading, html("small", {}, note)), viewport(picture));
  const { twin } = each;
  const twinHeading = twin?.id ? html("a", { href: "#", "data-case": twin.id }, "Unchanged twin") : "Unchanged twin";
  const pictures = html(
    "div",
    { class: "pictures" },
    figure(html("b", {}, "This picture"), each.image || card.thumbnail ? exact : "", { ...each, image: each.image ?? card.thumbnail }),
    twin ? figure(html("b", {}, twinHeading), twin.outcome ? [said(twin), `; the truth is ${twin.truth}`] : "Not asked", twin) : null,
  );
  toggleZoom = zoomTogether(pictures);
  const onchange = ({ target }) => dialog.classList.toggle("numbered", target.checked);
  const numbers = html("input", { type: "checkbox", id: "numbers", checked: dialog.classList.contains("numbered"), disabled: !each.points, onchange });
  const keys = [["←", "→", " cards  "], ["↑", "↓", " answers  "], ["n", " numbers  "], ["z", " or click: zoom"]];
  const hint = keys.map((parts) => [parts.slice(0, -1).map((key) => html("kbd", {}, key)), parts.at(-1)]);
  const tools = html("div", { class: "tools" }, html("label", {}, numbers, " Number the counted elements"), html("p", { class: "hint" }, hint));
  return html("div", { class: "stage" }, pictures, tools);
}

function showCase({ card: number, nth }) {
  const card = cardAt(number);
  const each = card.cases[nth];
  const step = (by, label, sign) => html("button", { "data-step": by, "aria-label": label }, sign);
  dialog.replaceChildren(
    html(
      "header",
      {},
      html("h2", { id: "case-title" }, each.id),
      step(-1, "Previous card", "←"),
      step(1, "Next card", "→"),
      html("button", { onclick: () => dialog.close() }, "Close"),
    ),
    stage(card, each),
    html(
      "aside",
      {},
      finding(each),
      block("Prompt", html("pre", {}, each.prompt)),
      each.earlier?.map((text, turn) => folded(`Earlier reply ${turn + 1}`, text)),
      each.reasoning ? folded("Reasoning", each.reasoning) : null,
      each.crops ? block("Crops", html("div", { class: "crops" }, each.crops.map(cropNode))) : null,
      reply(each),
      block("All answers on this picture", answerTable(card.cases, (other) => ({ current: other === nth }))),
      copyButton(each),
    ),
  );
  if (!dialog.open) dialog.showModal();
  dialog.focus();
}
