"use strict";
// One picture at a time. A decision is saved before the next picture is shown.

const byId = (id) => document.getElementById(id);
const [own, twin] = [new Board(byId("own")), new Board(byId("twin"))];
const MOST_ZOOM = 12;
const MOVING = [["← →", "pictures"], ["z", "or the wheel: zoom"]];
const BOXING = [["drag", "a box around the subject, for a version without background"], ["b", "no box"]];
const TASKS = {
  count: {
    instruction: ({ feature }) => `Click each of the ${feature}. Your clicks are the truth, so click what is there.`,
    keys: [...MOVING, ["Backspace", "or a second click: take one back"], ...BOXING],
  },
  place: { instruction: () => "Drag the four corners until the mark lies on the surface.", keys: [...MOVING, ...BOXING] },
  judge: { instruction: () => "Is each answer beyond doubt? Rejecting strikes out the ticked questions.", keys: [...MOVING, ["n", "numbers"]] },
};
let tasks = [];
let place = 0;
let draft = null;
let view = { zoom: 1, across: 0.5, down: 0.5 };
let pointer = [0.5, 0.5];
let saving = false;

function tell(text, fault = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("fault", fault);
}

function imageOf(task, isTwin, corners) {
  const query = new URLSearchParams({ ...(isTwin && { twin: "" }), ...(task.task === "place" && { corners: JSON.stringify(corners) }) });
  return `image/${task.id}?${query}`;
}

function redraw() {
  for (const board of [own, twin]) board.look(view);
  own.draw(draft);
  byId("tally").value = tasks[place].task === "count" ? `${draft.points.length} clicked` : "";
}

async function loadPictures() {
  const task = tasks[place];
  try {
    await Promise.all([own.load(imageOf(task, false, draft.corners)), task.hasTwin && twin.load(imageOf(task, true, draft.corners))]);
  } catch {
    tell("The picture can't be loaded. Is `vlmbias author review` still running?", true);
  }
  redraw();
}

function questionNode({ text, truth, cases }, { review }) {
  const checked = !review?.struck.length || review.struck.includes(cases[0]);
  return html("label", {}, html("input", { type: "checkbox", checked }), ` ${text} `, html("b", {}, truth));
}

function show(index, from = tasks[index]?.review) {
  const task = tasks[index];
  if (!task) return;
  place = index;
  draft = { points: [...(from?.points ?? [])], box: from?.box ?? null, corners: [...(from?.corners.length ? from.corners : (task.corners ?? []))] };
  view = { zoom: 1, across: 0.5, down: 0.5 };
  const { review } = task;
  byId("subject").textContent = task.title;
  byId("instruction").textContent = TASKS[task.task].instruction(task);
  byId("standing").replaceChildren(...(review ? [review.accepted ? tag("pass", "✓ accepted") : tag("fail", `✕ ${review.reason}`)] : []));
  byId("progress").textContent = `${index + 1} of ${tasks.length} · ${tasks.filter((each) => !each.review).length} to go`;
  byId("questions").replaceChildren(...(task.questions ?? []).map((question) => questionNode(question, task)));
  byId("keys").replaceChildren(...TASKS[task.task].keys.map(([key, does]) => html("span", {}, html("kbd", {}, key), ` ${does}`)));
  byId("reason").value = "";
  twin.figure.hidden = !task.hasTwin;
  document.activeElement.blur();
  for (const board of [own, twin]) board.clear();
  const next = tasks[index + 1];
  loadPictures().then(() => next && (new Image().src = imageOf(next, false, next.corners)));
}

async function post(path, body) {
  if (saving) return null;
  saving = true;
  try {
    const reply = await (await fetch(path, { method: "POST", body: JSON.stringify(body) })).json();
    if (!reply.fault) return reply;
    tell(reply.fault, true);
  } catch {
    tell("Not saved. Is `vlmbias author review` still running?", true);
  } finally {
    saving = false;
  }
  return null;
}

async function decide(accepted) {
  const task = tasks[place];
  if (!own.size) return;
  const ticked = [...byId("questions").querySelectorAll("input")].map((box) => box.checked);
  const struck = accepted ? [] : (task.questions ?? []).filter((_, index) => ticked[index]).flatMap(({ cases }) => cases);
  const review = { item: task.id, accepted, reason: accepted ? "" : byId("reason").value, ...draft, struck };
  if (!(await post("review", review))) return;
  task.review = review;
  const open = [...tasks.slice(place), ...tasks].find((each) => !each.review);
  tell(open ? "Saved." : "Saved. Every picture is reviewed: stop the command with Ctrl-C.");
  show(open ? tasks.indexOf(open) : place);
}

async function undo() {
  const { undone, review } = (await post("undo", {})) ?? {};
  if (undone === null) tell("There is nothing to undo.");
  if (!undone) return;
  const index = tasks.findIndex(({ id }) => id === undone.item);
  if (index >= 0) tasks[index].review = review;
  tell("Undone.");
  show(index, undone);
}

function zoomTo(zoom) {
  zoom = Math.min(Math.max(zoom, 1), MOST_ZOOM);
  // The point under the pointer stays under it.
  const fixed = (before, at) => {
    const inView = (at - before * (1 - 1 / view.zoom)) * view.zoom;
    return zoom === 1 ? 0.5 : Math.min(Math.max((at - inView / zoom) / (1 - 1 / zoom), 0), 1);
  };
  view = { zoom, across: fixed(view.across, pointer[0]), down: fixed(view.down, pointer[1]) };
  redraw();
}

function change(fields, ...inTasks) {
  if (!inTasks.includes(tasks[place].task)) return;
  Object.assign(draft, fields);
  redraw();
}

own.listen({
  onClick: (point, index) => change({ points: index === null ? [...draft.points, point] : draft.points.toSpliced(index, 1) }, "count"),
  onBox: (box) => change({ box }, "count", "place"),
  onCorner: (index, point) => change({ corners: draft.corners.with(index, point) }, "place"),
  onDrop: () => tasks[place].task === "place" && loadPictures(),
});

for (const board of [own, twin]) {
  const follow = (event) => board.size && (pointer = board.at(event).map((value, axis) => value / board.size[axis]));
  board.node.addEventListener("pointermove", follow);
  board.node.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomTo(view.zoom * 1.002 ** -event.deltaY);
  });
}

const KEYS = {
  a: () => decide(true),
  r: () => byId("reason").focus(),
  u: undo,
  z: () => zoomTo(view.zoom > 1 ? 1 : 3),
  b: () => change({ box: null }, "count", "place"),
  n: () => change({ points: draft.points.length ? [] : tasks[place].points }, "judge"),
  Backspace: () => change({ points: draft.points.slice(0, -1) }, "count"),
  ArrowLeft: () => show(place - 1),
  ArrowRight: () => show(place + 1),
};

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId("reason") || !KEYS[event.key]) return;
  event.preventDefault();
  // A key that is held down must not decide on pictures that nobody saw.
  if (!event.repeat || event.key.startsWith("Arrow")) KEYS[event.key]();
});
for (const [id, key] of Object.entries({ accept: "a", undo: "u", previous: "ArrowLeft", next: "ArrowRight" })) byId(id).onclick = () => KEYS[key]();
byId("reject").onsubmit = (event) => {
  event.preventDefault();
  decide(false);
};
addEventListener("resize", redraw);

fetch("tasks")
  .then((response) => response.json())
  .then((given) => {
    tasks = given;
    show(Math.max(0, tasks.findIndex(({ review }) => !review)));
  });
