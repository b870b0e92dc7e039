// The page keeps no state of the game: it draws what the server sends, and sends back commands.
"use strict";

const RECONNECT_MS = 2000;
const STATES = { thinking: "Paused", waiting: "Paused", acting: "Acting", ended: "Game over" };

let state = {};
let socket = null;
let refusal = "";
let searches = 0;

function send(message) {
  refusal = "";
  socket.send(JSON.stringify(message));
}

function drawRows(target, rows, ifNone = "") {
  const made = rows.map(([term, text]) =>
    element("div", "", element("dt", "", term), " ", element("dd", "", text)),
  );
  target.replaceChildren(...made);
  if (!made.length) target.append(element("p", "empty", ifNone));
}

function pointAt(square) {
  byId("target").hidden = !square;
  byId("target").style.setProperty("--row", square?.[0]);
  byId("target").style.setProperty("--column", square?.[1]);
}

function optionButton({ words, index, square }) {
  const button = element("button", "words", words);
  // The second click of a double click would fall on the next decision's options.
  button.onclick = ({ detail }) => detail < 2 && send({ do: "pick", offer: state.offer, option: index });
  button.onpointerenter = button.onfocus = () => pointAt(square);
  button.onpointerleave = button.onblur = () => pointAt(null);
  return button;
}

/** Draws a decision, which is null from a change of task or retrieval until the next is made. */
function drawDecision(decision) {
  const { number, turn, options = [], idle = [] } = decision ?? {};
  if (decision) byId("decision-title").textContent = `Decision ${count(number)}, turn ${count(turn)}`;
  byId("idle").textContent = idle.join(", ");
  drawOptions(byId("options"), options, optionButton);
  pointAt(null);
}

function drawGameOver(over) {
  byId("over").hidden = !over;
  byId("saved").hidden = !over?.command;
  byId("ending").textContent = over ? `${over.ending}.` : "";
  byId("next-seed").textContent = over?.next;
  for (const id of ["right", "command"]) byId(id).textContent = over?.[id];
}

const DRAW = {
  settings: (settings) => drawRows(byId("settings"), settings),
  screen: (cells) => drawScreen(byId("screen"), Uint16Array.from(cells)),
  messages: (messages) => drawMessages(byId("messages"), messages),
  pack: (pack) => drawRows(byId("pack"), pack, "Empty."),
  memory: (memory) => drawRows(byId("memory"), memory),
  beliefs: (beliefs) => drawRows(byId("beliefs"), beliefs ?? [], beliefs ? "None about the things at hand." : ""),
  passages: (passages) => drawPassages(byId("passages"), passages ?? [], passages ? undefined : ""),
  why: (why) => drawWhy(byId("why"), why),
  decision: drawDecision,
  over: drawGameOver,
};

function drawControls() {
  const connected = socket.readyState === WebSocket.OPEN;
  const { phase, mode, speed, retrieval, task, notice, unavailable } = state.status;
  const running = mode === "run";
  const live = connected && phase !== "ended";
  const waiting = live && phase === "waiting";
  const enabled = {
    step: live && !running,
    run: live && !running,
    pause: live && !waiting,
    speed: live,
    retrieval: live,
    task: live,
    give: live,
    drop: live && task,
    "new-game": connected,
    "same-game": connected,
  };
  for (const [id, able] of Object.entries(enabled)) byId(id).disabled = !able;
  for (const button of byId("options").querySelectorAll("button")) button.disabled = !waiting;
  document.body.className = live ? phase : "";
  byId("state").textContent = !connected ? "Disconnected" : running ? "Running" : STATES[mode === "step" ? "acting" : phase];
  byId("notice").textContent = connected ? refusal || notice : "The console has stopped.";
  if (byId("speed").value !== `${speed ?? ""}`) byId("speed").value = speed ?? "";
  byId("retrieval").ariaChecked = retrieval;
  byId("retrieval").querySelector("span").textContent = retrieval ? "on" : "off";
  drawAims({ ...state.decision, task });
  byId("no-task").textContent = unavailable.task ?? "";
  byId("no-task").hidden = !unavailable.task;
  byId("query").placeholder = unavailable.search ? "There is no index to search" : "Search the wiki";
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/live`);
  socket.onmessage = (event) => {
    const changed = JSON.parse(event.data);
    if (changed.status && changed.status.notice !== state.status?.notice) refusal = "";
    refusal = changed.refusal ?? refusal;
    state = { ...state, ...changed };
    for (const [name, part] of Object.entries(changed)) DRAW[name]?.(part);
    drawControls();
  };
  socket.onclose = () => {
    if (state.status) drawControls();
    setTimeout(connect, RECONNECT_MS); // to a console that is started again
  };
}

async function search(query) {
  const number = ++searches;
  let [found, ifNone] = [{ passages: [], warning: "" }, "The index has nothing on that."];
  byId("weak").textContent = "";
  drawPassages(byId("found"), [], "Searching");
  try {
    const response = await fetch("search", { method: "POST", body: query });
    if (response.ok) found = await response.json();
    else ifNone = await response.text();
  } catch {
    ifNone = "The console has stopped.";
  }
  if (number !== searches) return;
  drawPassages(byId("found"), found.passages, ifNone);
  byId("weak").textContent = found.warning;
}

function closeSearch() {
  searches++;
  byId("query").value = "";
  for (const id of ["found", "weak"]) byId(id).replaceChildren();
}

for (const id of ["step", "run", "pause"]) byId(id).onclick = () => send({ do: id });
byId("retrieval").onclick = () => send({ do: "retrieval", on: !state.status.retrieval });
byId("drop").onclick = () => send({ do: "task", words: null });
byId("speed").onchange = ({ target }) => {
  send({ do: "speed", keys: Number(target.value) || null });
  target.blur(); // so that Space runs and pauses again
};
byId("task-form").onsubmit = (event) => {
  event.preventDefault();
  send({ do: "task", words: byId("task").value });
  byId("task").blur();
};
byId("search-form").onsubmit = (event) => {
  event.preventDefault();
  search(byId("query").value);
};
byId("query").oninput = ({ target }) => target.value || closeSearch();
byId("close-search").onclick = closeSearch;
byId("new-game").onclick = () => send({ do: "new", same: false });
byId("same-game").onclick = () => send({ do: "new", same: true });
pressButtonsByKeys();
connect();
