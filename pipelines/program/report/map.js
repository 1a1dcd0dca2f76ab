// The roll's map: lanes that run left to right, as text does, with the cloth's left edge on top.
const MAP = { width: 1000, left: 46, right: 16, top: 8, cloth: 78, axis: 28, lanes: 5, over: 0.15, reach: 12 };

// A shape for each class of points, so that a black-and-white printout keeps them apart.
export const SHAPES = {
  1: "m-3.2 0a3.2 3.2 0 1 1 6.4 0a3.2 3.2 0 1 1 -6.4 0",
  2: "m-3.5 -3.5h7v7h-7z",
  3: "m0 -5.5l5 9h-10z",
  4: "m0 -6l6 6l-6 6l-6 -6z",
};

export function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 2.5, 5, 10].map(factor => factor * power).find(step => step >= least);
}

const classOf = defect => Math.min(defect.points || 1, 4);
const label = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);

function drawAxis(view, from, to, span, along, top, height) {
  const step = roundStep(span / 12 / view.unit) * view.unit, first = Math.ceil(from / step - 1e-9), nodes = [];
  for (let i = 0; i <= 12 && (first + i) * step <= to + step * 1e-9; i++) {
    const y = (first + i) * step;
    if (y > from && y < to) nodes.push(shape("path", { class: "grid", d: `M${along(y)} ${top}v${height}` }));
    nodes.push(label(along(y), top + height + 15, "middle", `${+(y / view.unit).toFixed(4)}${i ? "" : ` ${view.large}`}`));
  }
  return nodes;
}

// `view` has the edges to show, the unit of its labels, what to do on a click, and perhaps a
// defect to ring and the most lanes.
function drawLane(view, from, to, span, defects, gaps) {
  const along = y => MAP.left + (Math.min(Math.max(y, from), to) - from) / span * (MAP.width - MAP.left - MAP.right);
  const across = x => MAP.top + Math.min(Math.max((x - view.left) / (view.right - view.left || 1), 0), 1) * MAP.cloth;
  const box = (item, least) => {
    const x = along(item.from), y = across(item.left);
    const width = along(item.to) - x, height = across(item.right) - y;
    const w = Math.max(width, least), h = Math.max(height, least);
    return `M${x + (width - w) / 2} ${y + (height - h) / 2}h${w}v${h}h${-w}z`;
  };
  const inLane = item => item.to >= from && item.from <= to;

  const lane = shape("svg", { viewBox: `0 0 ${MAP.width} ${MAP.top + MAP.cloth + MAP.axis}`, role: "img" },
    shape("path", { class: "cloth", d: box({ ...view, from, to }, 0) }),
    label(MAP.left - 8, MAP.top + 9, "end", Math.round(view.left)),
    label(MAP.left - 8, MAP.top + MAP.cloth / 2 + 4, "end", view.small),
    label(MAP.left - 8, MAP.top + MAP.cloth, "end", Math.round(view.right)));
  lane.append(...drawAxis(view, from, to, span, along, MAP.top, MAP.cloth));
  const missed = gaps.filter(inLane);
  lane.append(
    shape("path", { class: "gap", d: missed.map(gap => box(gap, 2)).join("") }),
    shape("path", { class: "guess", d: missed.filter(gap => !gap.length_known)
      .map(gap => `M${along(gap.from)} ${across(gap.left)}V${across(gap.right)}`).join("") }));

  // One path for each class keeps ten thousand defects quick.
  const shown = defects.filter(defect => inLane(defect) && defect.kind !== "lint" && !defect.rejected), paths = { 1: "", 2: "", 3: "", 4: "" };
  for (const defect of shown) {
    paths[classOf(defect)] += box(defect, 2);
    if (defect.y >= from && defect.y <= to)
      paths[classOf(defect)] += `M${along(defect.y)} ${across(defect.x)}${SHAPES[classOf(defect)]}`;
  }
  for (const [points, d] of Object.entries(paths)) lane.append(shape("path", { class: `mark class${points}`, d }));

  if (view.chosen && inLane(view.chosen))
    lane.append(shape("circle", { class: "chosen", cx: along(view.chosen.y), cy: across(view.chosen.x), r: MAP.reach }));
  lane.addEventListener("click", event => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(lane.getScreenCTM().inverse());
    let nearest = null, least = MAP.reach;
    for (const defect of shown) {
      const distance = Math.hypot(Math.max(along(defect.from) - at.x, at.x - along(defect.to), 0),
        Math.max(across(defect.left) - at.y, at.y - across(defect.right), 0));
      if (distance < least) [nearest, least] = [defect, distance];
    }
    if (nearest) view.open?.(nearest);
  });
  return lane;
}

export function drawMap(view, defects, gaps) {
  const length = view.to - view.from;
  if (!(length > 0)) return [];
  // A short roll needs no folding, and the last lane takes in what is a little over a round length.
  const lanes = Math.min(Math.ceil(length / (8 * (view.right - view.left))), view.lanes ?? MAP.lanes);
  const step = lanes === 1 ? length : roundStep(length / (lanes + MAP.over) / view.unit) * view.unit;
  const last = Math.max(Math.ceil(length / step - MAP.over) - 1, 0), span = Math.max(step, length - last * step);
  return Array.from({ length: last + 1 }, (_, i) =>
    drawLane(view, view.from + i * step, i === last ? view.to : view.from + (i + 1) * step, span, defects, gaps));
}

export function legendMark(className, d) {
  return shape("svg", { viewBox: "-7 -7 14 14" }, shape("path", { class: className, d: `M0 0${d}` }));
}
