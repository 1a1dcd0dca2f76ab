// Speaks to the station. Nothing is asked for again until the last answer has come.
import { $, element } from "./roll.js";

const REFUSAL_MS = 8000, PICTURE_MS = 150;

export const pause = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));

async function answerTo(path, options) {
  const response = await fetch(`/api/${path}`, options), answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const get = (path, patience) => answerTo(path, { signal: patience ? AbortSignal.timeout(patience) : null });
export const post = (path, body = {}) =>
  answerTo(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const sentence = text => `${text[0].toUpperCase()}${text.slice(1)}.`;

let refusalTimer = 0;
export function refuse(text) {
  Object.assign($("#refusal"), { textContent: sentence(text), hidden: false });
  clearTimeout(refusalTimer);
  refusalTimer = setTimeout(() => { $("#refusal").hidden = true; }, REFUSAL_MS);
}

// A handler of events, whose failure the operator is told of.
export const action = work => async event => {
  event?.preventDefault();
  try {
    await work(event);
  } catch (error) {
    refuse(error instanceof TypeError ? "the station does not answer" : error.message);
  }
};

// Runs `work` now and then until `signal` aborts, for a tenth of the time at most. The banner at the
// top already tells of a station that does not answer.
export async function repeat(signal, milliseconds, work) {
  while (!signal.aborted) {
    const began = performance.now();
    if (!document.hidden) await work().catch(() => null);
    await pause(Math.min(Math.max(milliseconds, 9 * (performance.now() - began)), 5000));
  }
}

// Each picture is shown only once it is whole, so the view never flickers.
export async function showLive(signal, box, paths) {
  while (!signal.aborted) {
    const pictures = document.hidden ? [] : paths().map(path => element("img", { src: `/api/${path}?at=${Date.now()}`, alt: "The camera's picture" }));
    const loads = await Promise.allSettled(pictures.map(picture => picture.decode()));
    const shown = pictures.filter((_, i) => loads[i].status === "fulfilled");
    if (shown.length) box.replaceChildren(...shown);
    await pause(shown.length ? PICTURE_MS : 1000);
  }
}

// A running defect's picture changes as it grows.
export const pictureOf = (roll, defect) => element("img", {
  src: `/api/rolls/${roll}/defects/${defect.number}/picture.jpg?key=${defect.key}&score=${defect.score}`,
  alt: `Defect ${defect.number}`,
});
