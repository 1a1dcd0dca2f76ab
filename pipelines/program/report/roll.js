// What every page that shows a roll shares. A report has this in one scope with its own script.
export const KINDS = { spot: "Spot", warp: "Warp-wise", weft: "Weft-wise", area: "Area", hole: "Hole" };
// These are listed only if the roll has them.
export const RARE_KINDS = { seam: "Seam", narrow: "Too narrow", lint: "Flying lint" };
export const REASONS = {
  "dropped": "Frames were dropped",
  "suspected": "Frames came late, and some may be missing",
  "too-fast": "The cloth outran the camera",
  "lost": "The cloth could not be followed",
  "partial": "Part of the width was not seen",
  "too-small": "The frame was too small",
  "too-dark": "Too dark",
  "saturated": "Too bright",
  "no-cloth": "No cloth in view",
  "camera-lost": "The camera was lost",
  "restart": "Inspection was restarted",
  "cut-short": "The log was cut short",
  "damaged-log": "The log is damaged",
  "lost-rows": "Rows were lost on the way from the camera",
  "dark": "Part of the width was too dark",
  "glare": "Glare",
  "blur": "Blurred or out of focus",
  "fog": "Fog, or a dirty window",
  "article": "Another article",
  "frozen": "The camera repeated its frames",
  "encoder-stuck": "The encoder stood while the cloth moved",
  "shade": "Off shade",
  "bars-or-flicker": "Bars of shade, or the lamp flickers",
  "shade-or-lamp": "Off shade, or the lamp changed",
  "side-shade": "Shade differs across the width: the dye or a lamp",
  "no-camera": "No camera saw it",
};

export const $ = selector => document.querySelector(selector);
const formats = [0, 1, 2].map(digits =>
  new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }));
export const number = (value, digits = 0) => value === null || value === undefined ? "–" : formats[digits].format(value);
export const kindName = kind => KINDS[kind] ?? RARE_KINDS[kind];

// The units of a roll's lengths, and the means to read and write them.
export function unitsOf(roll) {
  const scaled = roll.length_mm !== null, small = scaled ? "mm" : "px";
  const [large, unit] = !scaled ? ["px", 1] : roll.unit === "yard" ? ["yd", 914.4] : ["m", 1000];
  return { scaled, small, large, unit, size: (item, name) => item[`${name}_${small}`], place: y => number(y / unit, scaled ? 2 : 0) };
}

// Gives all that lies on a roll its four edges, and returns those of the whole.
export function layOut(roll) {
  const { size } = unitsOf(roll);
  for (const item of [...roll.uninspected, ...roll.cameras])
    for (const edge of ["from", "to", "left", "right"]) item[edge] = size(item, edge);
  for (const defect of roll.defects) {
    for (const name of ["x", "y", "width", "length"]) defect[name] = size(defect, name);
    [defect.from, defect.to] = [defect.y - defect.length / 2, defect.y + defect.length / 2];
    [defect.left, defect.right] = [defect.x - defect.width / 2, defect.x + defect.width / 2];
  }
  const edge = (pick, name) => pick(...roll.cameras.map(camera => camera[name]));
  return { from: edge(Math.min, "from"), to: edge(Math.max, "to"), left: edge(Math.min, "left"), right: edge(Math.max, "right") };
}

// What a review did to a defect, or "".
export function reviewOf(defect) {
  if (!defect.found_kind) return "";
  return `${defect.rejected ? "Rejected" : "Changed"}: was ${kindName(defect.found_kind).toLowerCase()}` +
    (defect.found_points === null ? "" : `, ${defect.found_points} point${defect.found_points === 1 ? "" : "s"}`);
}

export function reviewSummary({ review }) {
  if (!review) return "";
  return `A review changed ${review.changed} defect${review.changed === 1 ? "" : "s"}.` +
    (review.found_grade ? ` As found, the roll had ${review.found_points} points and the grade ${review.found_grade}.` : "");
}

// Strings become text nodes, never markup.
export function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

// A column has a title, a function that gives its cell, and `text` if it is not a number.
export function fillTable(table, columns, items) {
  const cell = (name, column, content) => element(name, { className: column.text ? "text" : "" }, content);
  const body = element("tbody");
  for (const item of items) body.append(element("tr", {}, ...columns.map(column => cell("td", column, column.cell(item)))));
  table.replaceChildren(element("thead", {}, element("tr", {}, ...columns.map(column => cell("th", column, column.title)))), body);
}

export function addRemark(table, text) {
  table.tBodies[0].append(element("tr", {}, element("td", { colSpan: 9, className: "text" }, text)));
}

export function showHeading(roll) {
  const { scaled } = unitsOf(roll), cameras = roll.cameras.length;
  $("#name").textContent = roll.roll ?? "Unnamed roll";
  document.title = `${$("#name").textContent} – ${document.title}`;
  $("#subtitle").textContent = [
    ...["article", "lot", "loom"].map(key => roll[key] && `${key[0].toUpperCase()}${key.slice(1)} ${roll[key]}`),
    roll.time && `Inspected ${roll.time.replace(/T(\d\d:\d\d):\d\d(.*)/, " at $1 (UTC$2)")}`,
    cameras > 1 && `${cameras} cameras`,
  ].filter(Boolean).join(" · ");

  const against = `${number(roll.points_per_100_yd2, 1)} points per 100 yd², limit ${roll.limit_per_100_yd2}`;
  $("#grade").className = roll.grade ?? "";
  $("#grade strong").textContent = roll.grade ?? "No grade";
  $("#grade span").textContent = !scaled ? "The scale is not known"
    : roll.points_per_100_yd2 === null ? "No cloth was inspected"
    : roll.grade === "incomplete" ? "Within the limit so far, but cloth that is not vouched for could fail it" : against;
}

export function fillCuts(table, roll, most) {
  const { large, place } = unitsOf(roll), kept = roll.cuts.reduce((total, cut) => total + cut.length_mm, 0);
  fillTable(table, [
    { title: `Keep from (${large})`, cell: cut => place(cut.from_mm) },
    { title: `To (${large})`, cell: cut => place(cut.to_mm) },
    { title: `Length (${large})`, cell: cut => place(cut.length_mm) },
    { title: "Points", cell: cut => number(cut.points) },
    { title: "Per 100 yd²", cell: cut => number(cut.points_per_100_yd2, 1) },
  ], roll.cuts.slice(0, most));
  if (roll.cuts.length > most) addRemark(table, `cuts.csv has ${number(roll.cuts.length - most)} more.`);
  addRemark(table, roll.least_piece_mm === null ? "A cut plan needs the scale."
    : `${kept ? `${place(kept)} of ${place(roll.length_mm)} ${large} pass` : "Nothing passes"} in pieces of ${place(roll.least_piece_mm)} ${large} or more.`);
}
