// The running roll, and the change to the next.
import { action, get, pictureOf, post, repeat, showLive } from "./api.js";
import { drawMap } from "./map.js";
import { $, element, kindName, layOut, number, unitsOf } from "./roll.js";

const MAP_MS = 1000;
const form = $("#next form");
let status = null, latestShown = "";

function showFigures() {
  const { small, large, size, place, scaled } = unitsOf(status);
  $("#figures").replaceChildren(...[
    ["Length", place(size(status, "length")), large],
    ["Speed", number(status.metres_per_minute, 1), "m/min"],
    ["Width", number(size(status, "width")), small],
    ["Points", number(status.points), `in ${number(status.defects)} defect${status.defects === 1 ? "" : "s"}`],
    ["Per 100 yd²", number(status.points_per_100_yd2, 1), `limit ${status.limit_per_100_yd2}`],
    ["Grade so far", status.grade ?? "–", scaled ? "" : "set the scale first", status.grade],
  ].map(([title, value, unit, className]) =>
    element("div", {}, element("dt", {}, title), element("dd", { className: className ?? "" }, value, element("small", {}, unit)))));
}

function showLatest() {
  const { large, size, place } = unitsOf(status);
  const shown = JSON.stringify([status.id, status.latest]);
  if (shown === latestShown) return;
  latestShown = shown;
  $("#latest").replaceChildren(...status.latest.map(defect =>
    element("a", { className: "button", href: `#review/${status.id}/${defect.key}` }, defect.kind === "narrow" ? "" : pictureOf(status.id, defect),
      element("span", {}, element("strong", {}, kindName(defect.kind)), `${place(size(defect, "y"))} ${large}`,
        element("br"), defect.points === null ? "" : `${defect.points} point${defect.points === 1 ? "" : "s"}`))));
}

// As one lane, however long the roll, so that the screen keeps its shape.
async function showMap() {
  const roll = await get(`rolls/${status.id}`), whole = layOut(roll);
  const open = defect => { location.hash = `review/${roll.id}/${defect.key}`; };
  $("#live-map").replaceChildren(...drawMap({ ...whole, ...unitsOf(roll), open, lanes: 1 }, roll.defects, roll.uninspected));
}

async function askForNextRoll(typed) {
  form.elements.name.value = typed;
  for (const key of ["lot", "loom"]) form.elements[key].value = status[key] ?? "";
  const offer = names => form.elements.article.replaceChildren(element("option", { value: "" }, "None"),
    ...names.map(name => element("option", { value: name, selected: name === status.article }, name)));
  offer(status.article ? [status.article] : []);
  $("#next").showModal();
  offer((await get("articles")).map(article => article.name).sort());
}

$("#next-roll").onclick = action(() => askForNextRoll(""));
$("#next button[type=button]").onclick = () => $("#next").close();
form.onsubmit = action(async () => {
  $("#next").close();
  await post("rolls", Object.fromEntries(new FormData(form)));
});

// A bar code scanner is a keyboard, and may start typing at any time.
function hearScanner(event) {
  if (!$("#next").open && /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey)
    action(() => askForNextRoll(event.key))(event);
}

export function follow(now) {
  status = now;
  $("#roll-name").textContent = status.roll;
  $("#roll-labels").textContent = [status.article ? `Article ${status.article}` : "No article",
    status.lot && `Lot ${status.lot}`, status.loom && `Loom ${status.loom}`].filter(Boolean).join(" · ");
  showFigures();
  showLatest();
}

export function open(now, signal) {
  follow(now);
  addEventListener("keydown", hearScanner, { signal });
  showLive(signal, $("#live"), () => status.cameras.map((_, i) => `cameras/${i + 1}/small.jpg`));
  repeat(signal, MAP_MS, showMap);
}
