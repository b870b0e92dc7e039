// Draws a screen, options, passages and messages. Text only ever goes into text nodes.
"use strict";

const ROWS = 24;
const COLUMNS = 80;
const BLANK = 32;
const REVERSE = 16;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** `cells` go row after row, each an ASCII code plus 256 times its colour. */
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

/** Each option is {words, score, chosen, habit}. A null score means that it was ruled out. */
function drawOptions(target, options) {
  const rank = (option) => option.score ?? -Number.MAX_VALUE;
  const sorted = [...options].sort((a, b) => rank(b) - rank(a) || b.chosen - a.chosen);
  const rows = sorted.map(({ words, score, chosen, habit }) =>
    element(
      "li",
      chosen ? "chosen" : habit ? "habit" : score === null ? "ruled-out" : "",
      element("span", "score", score?.toFixed(3) ?? "ruled out"),
      element("span", "words", words),
      element("span", "tag", chosen ? "chosen" : habit ? "without passages" : ""),
    ),
  );
  target.replaceChildren(...rows);
  target.scrollTop = 0;
}

/** Each passage is {text, title, section, source, licence, url, about, cited}. */
function drawPassages(target, passages) {
  const quotes = [...passages].sort((a, b) => b.cited - a.cited).map(quote);
  target.replaceChildren(...quotes);
  if (!quotes.length) target.append(element("p", "empty", "None was retrieved for this decision."));
  target.scrollTop = 0;
}

function quote({ text, title, section, source, licence, url, about, cited }) {
  let place = section ? `${title} › ${section}` : title;
  if (/^https?:\/\//i.test(url)) {
    place = Object.assign(element("a", "", place), { href: url, target: "_blank", rel: "noreferrer" });
  }
  const tag = element("span", "tag", `${cited ? "cited" : "retrieved"} for ${about}`);
  const credit = element("cite", "", place, `, ${source} (${licence})`, tag);
  return element("blockquote", cited ? "cited" : "", element("p", "", text), credit);
}

/** Each message is {turn, text, current}, the oldest first. */
function drawMessages(target, messages) {
  const rows = messages.map(({ turn, text, current }) =>
    element("li", current ? "current" : "", element("span", "turn", `T:${turn}`), text),
  );
  target.replaceChildren(...rows);
}
