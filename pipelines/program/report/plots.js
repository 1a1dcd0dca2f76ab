// Width and shade along the roll.
const PLOT = { height: 84, top: 8, axis: 22, points: 1500, breakAfter: 4 };

// Thins a long roll's samples, and keeps the worst of each run.
function thin(samples, badness) {
  const run = Math.ceil(samples.length / PLOT.points), kept = [];
  for (let i = 0; i < samples.length; i += run)
    kept.push(samples.slice(i, i + run).reduce((a, b) => badness(b) > badness(a) ? b : a));
  return kept;
}

// It breaks where nothing was measured.
function pathOf(samples, pointOf) {
  const steps = samples.map((sample, i) => i ? sample.y - samples[i - 1].y : Infinity);
  const usual = [...steps].sort((a, b) => a - b)[(steps.length - 1) >> 1];
  return samples.map((sample, i) => `${!i || steps[i] > PLOT.breakAfter * usual ? "M" : "L"}${pointOf(sample)}`).join("");
}

// A line has a `className`, a `value` for each sample, and may say which values are the worse.
function drawPlot(view, cameras, lines, leastSpan, unitName) {
  const runs = lines.flatMap(line => cameras.map(samples => ({
    ...line,
    samples: thin(samples.filter(sample => line.value(sample) !== null && sample.y >= view.from && sample.y <= view.to),
      sample => (line.worse ?? Math.abs)(line.value(sample))),
  }))).filter(run => run.samples.length);
  if (!runs.length) return [];
  const values = runs.flatMap(run => run.samples.map(run.value));
  const [least, most] = [Math.min(...values), Math.max(...values)], pad = Math.max((leastSpan - most + least) / 2, (most - least) / 10);
  const [low, high] = [Math.floor(least - pad), Math.ceil(most + pad)];
  const along = y => MAP.left + (y - view.from) / (view.to - view.from) * (MAP.width - MAP.left - MAP.right);
  const up = value => PLOT.top + (high - value) / (high - low) * PLOT.height, bottom = PLOT.top + PLOT.height;

  return [shape("svg", { viewBox: `0 0 ${MAP.width} ${bottom + PLOT.axis}`, role: "img" },
    shape("path", { class: "frame", d: `M${MAP.left} ${PLOT.top}H${along(view.to)}V${bottom}H${MAP.left}z` }),
    label(MAP.left - 8, PLOT.top + 9, "end", high),
    label(MAP.left - 8, PLOT.top + PLOT.height / 2 + 4, "end", unitName),
    label(MAP.left - 8, bottom, "end", low),
    ...drawAxis(view, view.from, view.to, view.to - view.from, along, PLOT.top, PLOT.height),
    ...runs.map(run => shape("path", {
      class: `line ${run.className}`,
      d: pathOf(run.samples, sample => `${along(sample.y).toFixed(1)} ${up(run.value(sample)).toFixed(1)}`),
    })))];
}

function drawWidths(view, cameras) {
  const shortfall = value => -value;
  return drawPlot(view, cameras, [
    { className: "limit", value: sample => sample.least, worse: shortfall },
    { className: "centre", value: sample => sample.width, worse: shortfall },
  ], 20, view.small);
}

function drawShades(view, cameras) {
  return drawPlot(view, cameras, [
    ...[1, -1].map(sign => ({ className: "limit", value: sample => sign * sample.shade_tolerance || null })),
    ...["left", "right", "centre"].map(third => ({ className: third, value: sample => sample[`shade_${third}`] })),
  ], 8, "ΔE");
}
