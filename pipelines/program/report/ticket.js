// As many rows as leave the ticket on one page.
const MOST_ROWS = 10;

const roll = JSON.parse($("#data").textContent);
const units = unitsOf(roll), { small, large, size, place } = units;
const whole = layOut(roll);
const counted = roll.defects.filter(defect => !defect.rejected && defect.kind !== "lint");

showHeading(roll);
$("#figures").append(...[
  ["Length", `${place(size(roll, "length"))} ${large}`],
  ["Width", `${number(size(roll, "width"))} ${small}`],
  ["Defects", number(counted.length)],
  ["Points", number(roll.points)],
  ["Not vouched for", `${place(size(roll, "uninspected"))} ${large}${roll.length_known ? "" : " or more"}`],
].map(([title, value]) => element("div", {}, element("dt", {}, title), element("dd", {}, value))));
$("#map").append(...drawMap({ ...whole, ...units }, counted, roll.uninspected));

const worst = [...counted].sort((a, b) => b.points - a.points || b.score - a.score).slice(0, MOST_ROWS);
fillTable($("#worst"), [
  { title: "Kind", text: true, cell: defect => kindName(defect.kind) },
  { title: `Along (${large})`, cell: defect => place(defect.y) },
  { title: `Across (${small})`, cell: defect => number(defect.x) },
  { title: "Points", cell: defect => number(defect.points) },
], worst.sort((a, b) => a.y - b.y));
if (counted.length > worst.length) addRemark($("#worst"), `The map has ${number(counted.length - worst.length)} more.`);
if (!counted.length) addRemark($("#worst"), "None were found.");
fillCuts($("#cuts"), roll, MOST_ROWS);
$("#method").textContent = `Graded by the four-point system (ASTM D5430). On the map, a dot is 1 point, a square 2, a triangle 3 and a ` +
  `diamond 4; grey is cloth that is not vouched for. ${reviewSummary(roll)} Made by fabricinspect ${roll.release}.`;
