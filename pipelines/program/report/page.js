const ROWS = { step: 100, gaps: 8, notices: 10, printedPictures: 1000 };

const roll = JSON.parse($("#data").textContent);
const { scaled, small, large, unit, size, place } = unitsOf(roll);
const whole = layOut(roll);
const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);

for (const [kind, title] of Object.entries(RARE_KINDS))
  if (roll.defects.some(defect => defect.kind === kind)) KINDS[kind] = title;
const gauges = new Map();
for (const gauge of roll.gauges) {
  const camera = size(gauge, "camera");
  if (!gauges.has(camera)) gauges.set(camera, []);
  gauges.get(camera).push({ ...gauge, y: size(gauge, "y"), width: size(gauge, "width"), least: size(gauge, "least_width") });
}

let pictures = null;
function pictureOf(defect) {
  pictures ??= $("#pictures").textContent.split("\n");
  const jpeg = pictures[defect.number - 1];
  return jpeg ? element("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: `Defect ${defect.number}` }) : "";
}

function showMethod() {
  $("#method").textContent = (scaled
    ? `Four-point system (ASTM D5430): 1 point up to 75 mm, 2 up to 150 mm, 3 up to 230 mm, 4 beyond; holes 2 up to ` +
      `25 mm, else 4; at most 4 in any ${roll.unit}, and 4 for each in which a defect runs over 230 mm or the cloth is too narrow. Rates are for the ` +
      `inspected area. ` : "") +
    `Places are those of a defect's centre. A score of 1 is the threshold of detection. Made by fabricinspect ${roll.release}.`;
}

function showFigures() {
  const alarms = roll.defects.filter(defect => defect.alarms.length).length;
  const figures = [
    ["Length", `${place(size(roll, "length"))} ${large}`, roll.length_known ? "" : "not known exactly"],
    ["Width", `${number(size(roll, "width"))} ${small}`, scaled ? `${number(roll.area_m2, 1)} m² in all` : ""],
    roll.pieces.length > 1 && ["Pieces", number(roll.pieces.length),
      `shortest ${place(roll.pieces.reduce((least, piece) => Math.min(least, size(piece, "to") - size(piece, "from")), Infinity))} ${large}`],
    ["Defects", number(roll.defects.length), alarms ? `${number(alarms)} with an alarm` : ""],
    scaled && ["Points", number(roll.points), `at most 4 a ${roll.unit}`],
    scaled && ["Per 100 yd²", number(roll.points_per_100_yd2, 1), `limit ${roll.limit_per_100_yd2}`],
    scaled && ["Per 100 m²", number(roll.points_per_100_m2, 1), `limit ${number(roll.limit_per_100_yd2 / 0.9144 ** 2, 1)}`],
    ["Not vouched for", `${place(size(roll, "uninspected"))} ${large}`, roll.length_known ? "" : "and an unknown length"],
  ];
  $("#figures").append(...figures.filter(Boolean).map(([title, value, remark]) =>
    element("div", {}, element("dt", {}, title), element("dd", {}, value, element("small", {}, remark)))));

  const notes = [...roll.review ? [reviewSummary(roll)] : [], ...roll.notes, ...roll.notices.slice(0, ROWS.notices).map(notice => `At ${place(size(notice, "y"))} ${large}: ${notice.text}`)];
  if (roll.notices.length > ROWS.notices) notes.push(`roll.json has ${roll.notices.length - ROWS.notices} more.`);
  $("#notes").append(...notes.map(note => element("li", {}, note)));
}

function showSettings() {
  const text = settings => Object.entries(settings ?? {}).map(([name, value]) => `${name} ${value}`).join(", ") || "the defaults";
  $("#settings").append(...roll.settings.slice(0, ROWS.notices).map(change =>
    element("li", {}, `Settings from ${place(size(change, "y"))} ${large}: ${text(change.settings)}.`)));
  if (roll.settings.length > ROWS.notices) $("#settings").append(element("li", {}, "roll.json has the later changes."));
}

function showPlots(view) {
  $("#widths").replaceChildren(...drawWidths(view, [...gauges.values()]));
  $("#shades").replaceChildren(...drawShades(view, [...gauges.values()]));
  $("#width-section").hidden = !$("#widths").firstChild;
  $("#shade-section").hidden = !$("#shades").firstChild;
}

function showSummaries() {
  const groups = Object.entries(KINDS).map(([kind, title]) => ({ title, defects: roll.defects.filter(defect => defect.kind === kind) }));
  fillTable($("#by-kind"), [
    { title: "Kind", text: true, cell: group => group.title },
    { title: "Defects", cell: group => number(group.defects.length) },
    ...scaled ? [{ title: "Points, uncapped", cell: group => number(sum(group.defects, "points")) }] : [],
  ], groups);

  fillCuts($("#cuts"), roll, ROWS.step);
  $("#cuts-section").hidden = !scaled;

  // Those of unknown length matter most, then the long ones.
  const worst = [...roll.uninspected].sort((a, b) => a.length_known - b.length_known || (b.to - b.from) - (a.to - a.from))
    .slice(0, ROWS.gaps).sort((a, b) => a.from - b.from);
  const lengthOf = gap => gap.length_known ? place(gap.to - gap.from)
    : gap.to - gap.from > 1 ? `unknown, about ${place(gap.to - gap.from)}` : "unknown";
  fillTable($("#gaps"), [
    { title: "Cause", text: true, cell: gap => Object.hasOwn(REASONS, gap.reason) ? REASONS[gap.reason] : gap.reason },
    { title: `From (${large})`, cell: gap => place(gap.from) },
    { title: `Length (${large})`, cell: lengthOf },
  ], worst);
  const rest = roll.uninspected.length - worst.length;
  if (rest) addRemark($("#gaps"), `The map and uninspected.csv have ${number(rest)} more.`);
  if (!worst.length) addRemark($("#gaps"), "None: the whole length was inspected.");
}

const COLUMNS = [
  { title: "No.", key: "number", text: true, cell: defect => defect.number },
  { title: "Picture", text: true, cell: defect => list.withPictures ? pictureOf(defect) : "" },
  { title: "Kind", key: "kind", text: true, cell: defect => KINDS[defect.kind] },
  { title: `Along (${large})`, key: "y", cell: defect => place(defect.y) },
  { title: `Across (${small})`, key: "x", cell: defect => number(defect.x) },
  { title: `Width (${small})`, key: "width", cell: defect => number(defect.width, +scaled) },
  { title: `Length (${small})`, key: "length", cell: defect => number(defect.length, +scaled) },
  { title: "Score", key: "score", cell: defect => number(defect.score, 1) },
  ...scaled ? [{ title: "Points", key: "points", cell: defect => number(defect.points) }] : [],
  ...roll.review ? [{ title: "Review", text: true, cell: reviewOf }] : [],
  { title: "Alarm", key: "alarms", cell: defect => defect.alarms.join(", ") },
];
const list = { defects: [], rows: ROWS.step, key: "number", order: 1, withPictures: true, open: null };

function openDefect(defect) {
  if (!defect) return;
  list.open = defect;
  $("#detail h2").textContent = `Defect ${defect.number}`;
  $("#picture").replaceChildren(pictureOf(defect) || "No picture was kept.");
  $("#detail table").replaceChildren(...COLUMNS.slice(2).filter(column => column.cell(defect)).map(column =>
    element("tr", {}, element("td", { className: "text" }, column.title), element("td", {}, column.cell(defect)))));
  if (!$("#detail").open) $("#detail").showModal();
}

const stepDefect = step => openDefect(list.defects[list.defects.indexOf(list.open) + step]);

function showList(rows = list.rows) {
  const table = $("#defects"), shown = list.defects.slice(0, rows);
  list.withPictures = shown.length <= Math.max(ROWS.printedPictures, list.rows);
  fillTable(table, COLUMNS, shown);
  for (const [i, row] of [...table.tBodies[0].rows].entries())
    Object.assign(row, {
      tabIndex: 0,
      onclick: () => openDefect(shown[i]),
      onkeyup: event => event.key === " " && openDefect(shown[i]),
    });
  COLUMNS.forEach(({ key }, i) => {
    const title = table.tHead.rows[0].cells[i];
    if (key === list.key) title.setAttribute("aria-sort", list.order > 0 ? "ascending" : "descending");
    if (key) title.onclick = () => {
      Object.assign(list, { key, order: key === list.key ? -list.order : 1 });
      applyFilters();
    };
  });
  if (!shown.length) addRemark(table, roll.defects.length ? "No defect passes the filters." : "None were found.");
  $("#more").hidden = rows >= list.defects.length;
}

function applyFilters() {
  const form = new FormData($("#filters")), kinds = form.getAll("kind");
  const limit = name => form.get(name) === "" ? whole[name] : form.get(name) * unit;
  const view = { ...whole, from: Math.max(limit("from"), whole.from), to: Math.min(limit("to"), whole.to), unit, small, large, open: openDefect };
  const [points, score] = [+form.get("points"), +form.get("score")];
  const [from, to] = [form.get("from") ? view.from : -Infinity, form.get("to") ? view.to : Infinity];
  list.defects = roll.defects
    .filter(defect => kinds.includes(defect.kind) && defect.points >= points && defect.score >= score && defect.to >= from && defect.from <= to)
    .sort((a, b) => list.order * ((a[list.key] > b[list.key]) - (a[list.key] < b[list.key])));
  list.rows = ROWS.step;
  $("#count").textContent = list.defects.length === roll.defects.length ? number(roll.defects.length)
    : `${number(list.defects.length)} of ${number(roll.defects.length)}: the map and this list are filtered`;
  $("#map").replaceChildren(...drawMap(view, list.defects, roll.uninspected));
  showPlots(view);
  showList();
}

function setUpControls() {
  const classes = scaled ? [1, 2, 3, 4].map(points => [`class${points}`, SHAPES[points], `${points} point${points > 1 ? "s" : ""}`])
    : [["class1", SHAPES[1], "defect"]];
  $("#legend").append(...[...classes, ["gap", "m-6 -6h12v12h-12z", "not vouched for"], ["guess", "m0 -7v14", "length unknown"]]
    .map(([className, d, text]) => element("span", {}, legendMark(className, d), text)));
  const lines = (...names) => names.map(([className, text]) => element("span", {}, legendMark(`line ${className}`, "m-7 0h14"), text));
  $("#width-legend").append(...lines(["centre", "measured"], ["limit", "least"]));
  $("#shade-legend").append(...lines(["left", "left"], ["centre", "centre"], ["right", "right"], ["limit", "tolerance"]));
  if (roll.gauges.some(gauge => !gauge.lamp_known))
    $("#lamp").textContent = "No bright background was in view, so a slow change of lightness may be the lamp's. " +
      "It is plotted, but only sudden changes, colour and differences across the width are judged.";
  $("#kinds").append(...Object.entries(KINDS).map(([value, title]) =>
    element("label", {}, element("input", { type: "checkbox", name: "kind", value, defaultChecked: true }), title)));
  $(".along").textContent = large;
  $(".graded").hidden = !scaled;

  $("#filters").oninput = applyFilters;
  $("#filters").onreset = () => { setTimeout(applyFilters); };
  $("#filters").onsubmit = event => event.preventDefault();
  $("#more").onclick = () => {
    list.rows *= 3;
    showList();
  };
  $("#print").onclick = () => print();
  $("#previous").onclick = () => stepDefect(-1);
  $("#next").onclick = () => stepDefect(1);
  $("#detail").onkeydown = event => stepDefect({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? NaN);
  addEventListener("beforeprint", () => showList(Infinity));
  addEventListener("afterprint", () => showList());
}

showHeading(roll);
showMethod();
showFigures();
showSummaries();
showSettings();
setUpControls();
applyFilters();
