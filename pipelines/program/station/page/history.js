// Finds rolls, and plots their points.
import { action, get } from "./api.js";
import { $, addRemark, element, fillTable, number } from "./roll.js";

const MOST_ROWS = 200, MOST_BARS = 30;
const TRENDS = { loom: "by loom", article: "by article", week: "by week" };
let asked = 0;

const COLUMNS = [
  { title: "Roll", text: true, cell: roll => element("a", { href: `#review/${roll.id}` }, roll.name) },
  { title: "Started", text: true, cell: roll => roll.started.slice(0, 16) },
  ...["Article", "Lot", "Loom"].map(title => ({ title, text: true, cell: roll => roll[title.toLowerCase()] ?? "" })),
  { title: "Length (m)", cell: roll => number(roll.length_mm && roll.length_mm / 1000, 1) },
  { title: "Points", cell: roll => number(roll.points) },
  { title: "Per 100 yd²", cell: roll => number(roll.points_per_100_yd2, 1) },
  { title: "Grade", text: true, cell: roll => element("strong", { className: roll.grade ?? "" }, roll.grade ?? "–", roll.ended ? "" : " so far") },
];

// The latest weeks, and of the rest the worst.
function plot(name, groups) {
  const shown = (name === "week" ? groups.reverse() : groups.sort((a, b) => b.points_per_100_yd2 - a.points_per_100_yd2)).slice(0, MOST_BARS);
  const most = Math.max(...shown.map(group => group.points_per_100_yd2), 1);
  const bars = shown.flatMap(group => {
    const bar = element("i", { title: `${group.rolls} rolls, of which ${group.failed} failed` });
    bar.style.width = `${100 * group.points_per_100_yd2 / most}%`;
    return [element("span", {}, group.name ?? "None"), bar, number(group.points_per_100_yd2, 1)];
  });
  return element("section", {}, element("h2", {}, `Points per 100 yd², ${TRENDS[name]}`), element("div", { className: "bars" }, ...bars));
}

export async function open() {
  const query = new URLSearchParams(new FormData($("#search"))), turn = ++asked;
  $("#export").href = `/api/rolls.csv?${query}`;
  const [rolls, trends] = await Promise.all([get(`rolls?${query}&most=${MOST_ROWS}`), get(`trends?${query}`)]);
  if (turn !== asked) return;
  fillTable($("#rolls"), COLUMNS, rolls);
  if (rolls.length === MOST_ROWS) addRemark($("#rolls"), `These are the latest ${MOST_ROWS}. Narrow the search, or export them all.`);
  if (!rolls.length) addRemark($("#rolls"), "No roll fits.");
  $("#trends").replaceChildren(...Object.entries(trends).map(([name, groups]) => plot(name, groups)));
}

$("#search").oninput = $("#search").onsubmit = action(open);
