// Filters and sorts the table of games. The address holds the settings, so that Back keeps them.
"use strict";

const form = document.getElementById("filters");
const menus = [...form.querySelectorAll("select")];
const headings = [...document.querySelectorAll("th")];
const columns = headings.map((it) => it.textContent);
const order = new Intl.Collator("en", { numeric: true }).compare;
const wordsOf = (text) => text.toLowerCase().split(/[\s,;/()"]+/).filter(Boolean);

const games = [...document.querySelectorAll("tbody tr")].map((row) => {
  const cells = Object.fromEntries(columns.map((name, at) => [name, row.cells[at].textContent.trim()]));
  const kinds = menus.flatMap(({ name }) => wordsOf(cells[name]));
  const words = ["name", "seed", "subject", "cause", "reached"].flatMap((name) => wordsOf(cells[name] ?? ""));
  return { row, cells, kinds, words };
});
// A word that names a scenario, an arm or a result means that: "on" is not "put on the helm".
const kinds = new Set(games.flatMap((it) => it.kinds));
["passed", "failed", "crashed", "on", "off"].forEach((it) => kinds.add(it));
let sort = ""; // a column's name, after a minus if it descends

function draw() {
  const words = wordsOf(form.words.value);
  const wanted = (game) =>
    menus.every(({ name, value }) => !value || game.cells[name] === value) &&
    words.every((word) => (kinds.has(word) ? game.kinds : game.words).includes(word));
  const [column, way] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  const shown = games.filter(wanted);
  if (columns.includes(column)) shown.sort((a, b) => way * order(a.cells[column], b.cells[column]));
  const body = document.createElement("tbody");
  for (const { row } of shown) body.append(row);
  document.querySelector("tbody").replaceWith(body);
  for (const it of headings) it.ariaSort = it.textContent === column ? (way > 0 ? "ascending" : "descending") : null;
  const [some, all] = [shown, games].map((it) => it.length.toLocaleString("en"));
  document.getElementById("count").textContent = `${some} of ${all} games`;
}

function change() {
  const settings = [...new FormData(form), ["sort", sort]].filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(settings)}`);
  draw();
}

function readAddress() {
  const settings = new URLSearchParams(location.hash.slice(1));
  for (const field of form.elements) field.value = settings.get(field.name) ?? "";
  sort = settings.get("sort") ?? "";
  draw();
}

for (const menu of menus) {
  const values = [...new Set(games.map((it) => it.cells[menu.name]))].sort(order);
  menu.append(...values.map((it) => new Option(it, it)));
}
for (const heading of headings) {
  heading.onclick = () => {
    sort = sort === heading.textContent ? `-${sort}` : heading.textContent;
    change();
  };
}
form.oninput = change;
form.onsubmit = (event) => event.preventDefault();
addEventListener("hashchange", readAddress);
addEventListener("pageshow", readAddress);
