// Focus, light and scale.
import { action, get, post, repeat, showLive } from "./api.js";
import { $, element } from "./roll.js";

const FINDINGS_MS = 300;
const TITLES = { focus: "Focus", exposure: "Exposure", light: "Evenness of light", flicker: "Flicker", edges: "The cloth's edges" };
let status = null, findings = null, mark = null;

async function showFindings() {
  findings = (await get("setup"))[$("#setup-camera").selectedIndex];
  $("#findings").replaceChildren(...Object.entries(findings).map(([name, finding]) =>
    element("div", { className: `finding ${finding.state}`, id: `finding-${name}` },
      element("h2", {}, element("span", {}, TITLES[name]), finding.reading), element("p", {}, finding.advice))));
}

// The running roll's length in rows of the camera.
const rowsRun = () => status.length_px ?? status.length_mm / (status.line_scan && status.mm_per_row || status.mm_per_pixel);

$("#by-width").onsubmit = action(async ({ target }) => {
  if (!findings?.edges.value) throw new Error("both edges of the cloth must be in this camera's view: use a length instead");
  await post("scale", { mm_per_pixel: target.elements.mm.value / findings.edges.value });
  mark = null;
});
$("#mark").onclick = () => { mark = { roll: status.id, rows: rowsRun() }; };
$("#by-length").onsubmit = action(async ({ target }) => {
  if (mark?.roll !== status.id || !(rowsRun() > mark.rows)) throw new Error("mark the start, then run a known length of cloth");
  await post("scale", { [status.line_scan ? "mm_per_row" : "mm_per_pixel"]: target.elements.mm.value / (rowsRun() - mark.rows) });
  mark = null;
});
$("#actual-size").onchange = ({ target }) => $("#setup-picture").classList.toggle("actual", target.checked);

export function follow(now) {
  status = now;
  $("#scale").textContent = !status.mm_per_pixel ? "not set, so rolls get no grade"
    : `${+status.mm_per_pixel.toPrecision(4)} mm a pixel${status.line_scan && status.mm_per_row ? `, ${+status.mm_per_row.toPrecision(4)} mm a row` : ""}`;
  $("#mark").textContent = mark ? `${Math.round(rowsRun() - mark.rows)} rows run` : "Mark the start";
}

export function open(now, signal) {
  follow(now);
  $("#setup-camera").replaceChildren(...status.cameras.map((_, i) => element("option", {}, i + 1)));
  $("#setup-camera").hidden = status.cameras.length === 1;
  showLive(signal, $("#setup-picture"), () => [`cameras/${$("#setup-camera").value}/${$("#actual-size").checked ? "whole" : "small"}.jpg`]);
  repeat(signal, FINDINGS_MS, showFindings);
}
