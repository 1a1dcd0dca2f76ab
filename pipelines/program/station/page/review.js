// Steps through a roll's defects. Only the one in hand is in the document, so any number stay quick.
import { action, get, pause, pictureOf, post } from "./api.js";
import { drawMap } from "./map.js";
import { $, element, KINDS, kindName, layOut, number, RARE_KINDS, reviewOf, reviewSummary, unitsOf } from "./roll.js";

const MAP_MS = 120, LEARNING_MS = 300;
let roll = null, whole = null, index = 0, mapTimer = 0, changes = Promise.resolve();

const inHand = () => roll.defects[index];

function showMap() {
  const open = defect => choose(roll.defects.indexOf(defect));
  $("#review-map").replaceChildren(...drawMap({ ...whole, ...unitsOf(roll), open, chosen: inHand(), lanes: 2 }, roll.defects, roll.uninspected));
}

function showDefect() {
  const defect = inHand(), { small, large, place } = unitsOf(roll);
  [$("#defect").hidden, $("#no-defects").hidden] = [!defect, Boolean(defect)];
  if (!defect) return;
  $("#defect").className = defect.rejected ? "rejected" : "";
  $("#defect-picture").replaceChildren(defect.kind === "narrow" ? "" : pictureOf(roll.id, defect));
  $("#defect-title").textContent = `${kindName(defect.kind)}, ${number(index + 1)} of ${number(roll.defects.length)}`;
  $("#defect-facts").textContent = `At ${place(defect.y)} ${large}, ${number(defect.x)} ${small} from the left. ` +
    `${number(defect.width)} × ${number(defect.length)} ${small}, score ${number(defect.score, 1)}. ${reviewOf(defect)}`;
  $("#reject").textContent = defect.rejected ? "Restore" : "Reject";
  $("#kind").value = defect.kind;
  for (const button of $("#points").children) button.setAttribute("aria-pressed", +button.textContent === defect.points);
  $("#previous").disabled = index === 0;
  $("#following").disabled = index === roll.defects.length - 1;
}

// The map waits until a key that is held down has been let go.
function choose(wanted) {
  index = Math.max(Math.min(wanted, roll.defects.length - 1), 0);
  showDefect();
  clearTimeout(mapTimer);
  mapTimer = setTimeout(showMap, MAP_MS);
}

function showRoll() {
  const { large, size, place } = unitsOf(roll);
  $("#review-name").textContent = roll.roll;
  $("#review-summary").textContent = `${place(size(roll, "length"))} ${large}, ${number(roll.points)} points, ` +
    `${number(roll.points_per_100_yd2, 1)} per 100 yd² (limit ${roll.limit_per_100_yd2}). ${reviewSummary(roll)}`;
  Object.assign($("#review-grade"), { textContent: roll.grade ?? "No grade", className: `grade ${roll.grade}` });
  for (const [link, file] of [["#ticket", "ticket.html"], ["#report", "roll.html"]])
    $(link).href = `/api/rolls/${roll.id}/${file}?least_piece=${+$("#least-piece").value}`;
}

async function load(id, key) {
  roll = await get(`rolls/${id}`);
  whole = layOut(roll);
  showRoll();
  choose(roll.defects.findIndex(defect => defect.key === key));
}

const pathOf = defect => `rolls/${roll.id}/defects/${defect.number}`;

// In the order of the keys, each on the defect that was in hand, and as the one before left it.
function change(bodyFor) {
  const [ours, at] = [roll, index];
  const done = changes.then(async () => {
    const was = ours.defects[at];
    const { defect, review, ...totals } = await post(pathOf(was), { key: was.key, ...bodyFor(was) });
    ours.defects[at] = defect;
    layOut({ ...totals, uninspected: [], cameras: [], defects: [defect] });
    Object.assign(ours, totals, { review });
    showRoll();
    choose(index);
  });
  changes = done.catch(() => null);
  return done;
}

async function learnAsNormal() {
  const { key } = inHand(), { id } = roll;
  let status = await post(`${pathOf(inHand())}/normal`, { key });
  $("#defect-facts").textContent = "Extending the recipe…";
  for (; status.learning.state === "learning"; await pause(LEARNING_MS)) status = await get("status");
  await load(id, key);
  if (status.learning.error) throw new Error(`${status.learning.error}: reject it instead`);
  $("#defect-facts").append(". The recipe has learnt it, which Articles can undo.");
}

const toggle = action(() => change(defect => ({ rejected: !defect.rejected })));
const setPoints = points => action(() => change(() => ({ points, rejected: false })));

function hearKey(event) {
  if (!roll?.defects.length || event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -100, PageDown: 100, Home: -Infinity, End: Infinity }[event.key];
  if (step) action(() => choose(index + step))(event);
  else if (/^r$/i.test(event.key)) toggle(event);
  else if (/^[0-4]$/.test(event.key)) setPoints(+event.key)(event);
}

$("#kind").append(...Object.entries({ ...KINDS, ...RARE_KINDS }).map(([value, title]) => element("option", { value }, title)));
$("#points").append(...[0, 1, 2, 3, 4].map(points => element("button", { type: "button", onclick: setPoints(points) }, points)));
$("#kind").onchange = action(({ target }) => {
  const kind = target.value;
  target.blur();
  return change(() => ({ kind, points: null }));
});
$("#reject").onclick = toggle;
$("#normal").onclick = action(learnAsNormal);
$("#previous").onclick = () => choose(index - 1);
$("#following").onclick = () => choose(index + 1);
$("#least-piece").oninput = showRoll;

export function open(status, signal, id, key) {
  addEventListener("keydown", hearKey, { signal });
  return load(Number(id ?? status.id), key);
}
