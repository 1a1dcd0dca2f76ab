// Learning articles, and their settings.
import { action, get, post, sentence } from "./api.js";
import { $, element, number } from "./roll.js";

const form = $("#settings");
let chosen = null, busy = false;

const faintest = contrast => contrast > 1 ? "none, even black" : `${number(100 * contrast)}% darker than the cloth`;

function factsOf(article, facts, camera) {
  const lines = [
    `${facts.patterned ? "Patterned" : "Plain"} cloth in ${facts.colour ? "colour" : "grey"}, from ${facts.frames} frames, ` +
      `which show ${number(facts.distinct_frames, 1)} frames of different cloth.`,
    `Faintest spot that it finds: ${faintest(facts.faintest_spot)}. Faintest line: ${faintest(facts.faintest_line)}.`,
    facts.wants_more && "That is too little cloth for a sure threshold: learn more.",
    facts.left_out > 0 && `${facts.left_out} flaw${facts.left_out === 1 ? " was" : "s were"} left out:`,
  ];
  return [
    article.facts.length > 1 ? element("h2", {}, `Camera ${camera + 1}`) : "",
    ...lines.filter(Boolean).map(line => element("p", {}, line)),
    facts.left_out > 0 ? element("img", { src: `/api/articles/${article.id}/cameras/${camera + 1}/flaws.png?${article.recipe}`, alt: "What was left out" }) : "",
  ];
}

function showArticle(article) {
  chosen = article;
  $("#article").hidden = !article;
  for (const button of $("#article-list").children) button.setAttribute("aria-pressed", button.textContent === article?.name);
  if (!article) return;
  $("#article h1").textContent = article.name;
  $("#facts").replaceChildren(...article.facts.flatMap((facts, camera) => factsOf(article, facts, camera)));
  Object.assign($("#undo"), { textContent: `Undo “${article.note}”`, hidden: article.recipes < 2 });
  const { stops, ...settings } = article.settings;
  for (const [name, value] of Object.entries({ ...settings, ...stops }))
    form.elements[name][typeof value === "boolean" ? "checked" : "value"] = value;
  form.querySelector("output").value = "";
}

async function showArticles(name) {
  const articles = (await get("articles")).sort((a, b) => a.name.localeCompare(b.name));
  $("#article-list").replaceChildren(...articles.map(article =>
    element("button", { type: "button", onclick: action(() => showArticles(article.name)) }, article.name)));
  showArticle(articles.find(article => article.name === name) ?? articles[0]);
}

const learn = async body => follow(await post("articles", body));

$("#learn").onsubmit = action(({ target }) => learn({ name: target.elements.name.value }));
$("#learn-more").onclick = action(() => learn({ name: chosen.name, how: "more" }));
$("#learn-anew").onclick = action(() => learn({ name: chosen.name, how: "anew" }));
$("#undo").onclick = action(async () => showArticle(await post(`articles/${chosen.id}/undo`)));
form.oninput = () => { form.querySelector("output").value = ""; };
form.onsubmit = action(async () => {
  const read = names => Object.fromEntries(names.map(name => form.elements[name])
    .map(input => [input.name, input.type === "checkbox" ? input.checked : input.valueAsNumber]));
  const { stops, ...settings } = chosen.settings;
  showArticle(await post(`articles/${chosen.id}`, { ...read(Object.keys(settings)), stops: read(Object.keys(stops)) }));
  form.querySelector("output").value = "Saved.";
});

export function follow({ learning }) {
  const was = busy;
  busy = learning?.state === "learning";
  $("#learning").hidden = !learning;
  for (const button of document.querySelectorAll("#learn button, #article .row > button")) button.disabled = busy;
  if (!learning) return;
  Object.assign($("#learning progress"), { value: learning.done, hidden: !busy });
  Object.assign($("#learning span"), {
    className: learning.error ? "poor" : "",
    textContent: learning.error ? `“${learning.article}” was not learnt. ${sentence(learning.error)}`
      : busy ? `Learning “${learning.article}”…` : `“${learning.article}” is learnt. Choose it for the next roll.`,
  });
  if (was && !busy) action(() => showArticles(learning.article))();
}

export const open = status => showArticles(chosen?.name ?? status.article);
