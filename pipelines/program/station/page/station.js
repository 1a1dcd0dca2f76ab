// What is on every screen: the line's state, its stops, and the way to the others.
import { action, get, pause, post, sentence } from "./api.js";
import * as articles from "./articles.js";
import * as history from "./history.js";
import * as inspect from "./inspect.js";
import * as review from "./review.js";
import { $, element } from "./roll.js";
import * as setup from "./setup.js";

// Together under the 2 s in which the operator must know.
const POLL_MS = 250, PATIENCE_MS = 1500;
const STOPS_SHOWN = 3;
// Each has open(status, signal, ...the address's other parts), and may have follow(status).
const SCREENS = { inspect, setup, articles, review, history };

let status = null, screen = null, leaving = new AbortController();

function say(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text;
  $(selector).hidden = !text;
}

function showLine() {
  const troubles = status.cameras.flatMap(({ trouble }, i) =>
    trouble ? [sentence(status.cameras.length > 1 ? `camera ${i + 1}: ${trouble}` : trouble)] : []);
  const stops = status.stops.slice(0, STOPS_SHOWN).map(stop => stop.text);
  if (status.stops.length > STOPS_SHOWN) stops.push(`and ${status.stops.length - STOPS_SHOWN} more`);

  say("#gone", status.inspecting ? "" : `Not inspecting. ${troubles.join(" ")}`);
  say("#state", status.may_run ? "Inspecting" : status.inspecting ? "Stopped" : "Not inspecting");
  $("#state").className = status.may_run ? "running" : "";
  $("#stop").hidden = !stops.length;
  if ($("#stop ul").textContent !== stops.join("")) $("#stop ul").replaceChildren(...stops.map(text => element("li", {}, text)));
  say("#hint", [status.matches && `This cloth matches the article “${status.matches}”.`, status.notice && sentence(status.notice)].filter(Boolean).join(" "));
}

function openScreen() {
  const [name, ...rest] = location.hash.slice(1).split("/"), id = Object.hasOwn(SCREENS, name) ? name : "inspect";
  leaving.abort();
  leaving = new AbortController();
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== id;
  for (const link of document.querySelectorAll("nav a")) link.toggleAttribute("aria-current", link.hash === `#${id}`);
  screen = SCREENS[id];
  action(() => screen.open(status, leaving.signal, ...rest))();
}

$("#acknowledge").onclick = action(() => post("acknowledge"));
addEventListener("hashchange", () => status && openScreen());

for (;; await pause(POLL_MS)) {
  const answer = await get("status", PATIENCE_MS).catch(() => null);
  document.body.classList.toggle("stale", !answer);
  if (!answer) {
    say("#gone", "The station does not answer. What this page shows is out of date.");
    say("#state", "No station");
    $("#state").className = "";
    continue;
  }
  status = answer;
  showLine();
  if (!screen) openScreen();
  screen.follow?.(status);
}
