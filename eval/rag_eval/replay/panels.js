// Draws the panels that the replay and the console share. Text only ever goes into text nodes.
"use strict";

const ROWS = 24;
const COLUMNS = 80;
const BLANK = 32;
const REVERSE = 16;
const SAME_KEYS = { "=": "+" }; // on many keyboards, + without Shift
const MARKS = { picked: "picked by hand", chosen: "chosen", proposed: "policy's choice", unaided: "without passages" };

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Makes each shortcut key click its button. Of several with one key, it clicks the first enabled. */
function pressButtonsByKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    if (event.key === " " && event.target.matches("button:enabled, summary")) return; // it presses that
    const key = SAME_KEYS[event.key] ?? event.key.toLowerCase();
    const buttons = [...document.querySelectorAll("button[data-key]")].filter((it) => it.dataset.key === key);
    if (buttons.length) event.preventDefault();
    buttons.find((it) => !it.disabled)?.click();
  });
}

/** Draws the terminal. `cells` go row after row, each an ASCII code plus 256 times its colour. */
function drawScreen(target, cells) {
  const rows = [];
  for (let start = 0; start < ROWS * COLUMNS; start += COLUMNS) {
    const runs = [];
    for (const cell of cells.subarray(start, start + COLUMNS)) {
      const color = cell >> 8;
      const joins = runs.at(-1)?.color === color || (cell === BLANK && runs.at(-1)?.color < REVERSE);
      if (!joins) runs.push({ color, text: "" });
      runs.at(-1).text += String.fromCharCode(cell & 255);
    }
    const spans = runs.map(({ color, text }) =>
      element("span", `c${color % REVERSE}${color < REVERSE ? "" : " reverse"}`, text),
    );
    rows.push(element("div", "", ...spans));
  }
  target.replaceChildren(...rows);
}

/**
 * Lists options by score. Each is {words, score} and its marks: `chosen`, `picked` by hand,
 * `proposed` by the policy but overruled, or `unaided`, the choice with nothing to read. A null
 * score means that the option was ruled out, and a missing one that the policy was not offered it.
 * `label` makes the element that holds the words.
 */
function drawOptions(target, options, label = ({ words }) => element("span", "words", words)) {
  const rank = (option) => option.score ?? -Number.MAX_VALUE;
  const sorted = [...options].sort((a, b) => rank(b) - rank(a) || b.chosen - a.chosen);
  const rows = sorted.map((option) => {
    const { score, chosen, unaided, proposed } = option;
    const mark = Object.keys(MARKS).find((it) => option[it]);
    return element(
      "li",
      chosen ? "chosen" : unaided || proposed ? "unaided" : score === null ? "ruled-out" : "",
      element("span", "score", score === null ? "ruled out" : (score?.toFixed(3) ?? "")),
      label(option),
      element("span", "tag", MARKS[mark] ?? ""),
    );
  });
  target.replaceChildren(...rows);
  target.scrollTop = 0;
}

/** Shows those of {task, goal, thought} that are not empty, above the options. */
function drawAims({ task, goal, thought }) {
  byId("current-task").textContent = task ? `Task: ${task}` : "";
  byId("goal").textContent = goal ? `Goal: ${goal}` : "";
  byId("thought").textContent = thought ? `Thought: ${thought}` : "";
}

/** Draws an explanation, as `Why` in explanation.py has it, or nothing if it is null. */
function drawWhy(target, why) {
  target.replaceChildren();
  if (!why) return;
  const { did, concluded, source, otherwise, others_label, others } = why;
  target.append(element("p", "did", did), ...concluded.map((it) => element("p", "concluded", it)));
  if (source) target.append(quote({ ...source, cited: true }));
  target.append(element("p", concluded.length ? "otherwise" : "", otherwise));
  if (others.length) target.append(element("details", "", element("summary", "", others_label), ...others.map(quote)));
  target.scrollTop = 0;
}

/** Quotes passages. Each is {text, title, section, source, licence, url}, and in a game {about, cited} too. */
function drawPassages(target, passages, ifNone = "None.") {
  const quotes = passages.map(quote);
  target.replaceChildren(...quotes);
  if (!quotes.length) target.append(element("p", "empty", ifNone));
  target.scrollTop = 0;
}

function quote({ text, title, section, source, licence, url, about, cited }) {
  let place = section ? `${title} › ${section}` : title;
  if (url) { // always a web address: see `quoted` in encoding.py
    place = Object.assign(element("a", "", place), { href: url, target: "_blank", rel: "noreferrer" });
  }
  const tag = element("span", "tag", about ? `${cited ? "cited" : "retrieved"} for ${about}` : "");
  const credit = element("cite", "", place, `, ${source} (${licence})`, tag);
  return element("blockquote", cited ? "cited" : "", element("p", "", text), credit);
}

/** Lists messages, oldest first. Each is {turn, text, current}, with `action` if the agent did it. */
function drawMessages(target, messages) {
  const rows = messages.map(({ turn, text, current, action }) =>
    element("li", action ? "action" : current ? "current" : "", element("span", "turn", `T:${turn}`), text),
  );
  target.replaceChildren(...rows);
}
