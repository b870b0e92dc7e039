// The replay's position, and the buttons, keys and address that move it.
"use strict";

const SPEEDS = [2, 5, 10, 20, 50, 100, 300, 1000]; // in steps a second
const FIRST_SPEED = 10;
const ADDRESS_DELAY_MS = 150; // browsers limit how often the address may change
const KEY_NAMES = { "\r": "Enter", "\x1b": "Esc", " ": "Space" };

const clamp = (value, last) => Math.min(Math.max(value, 0), last);

function keyName(key) {
  const code = key.charCodeAt(0);
  if (code >= 128) return `Alt+${String.fromCharCode(code - 128)}`;
  return KEY_NAMES[key] ?? (code < 32 ? `Ctrl+${String.fromCharCode(code + 96)}` : key);
}

class Player {
  #step = 0;
  #decision = null; // kept apart from the step, because a decision may type no key
  #speed = SPEEDS.indexOf(FIRST_SPEED);
  #animation = null;
  #addressTimer = null;

  constructor(recording, twin) {
    this.recording = recording;
    this.twin = twin;
    const parting = byId("twin")?.dataset.parting; // the first decision that differs in the twin
    this.parting = parting ? clamp(Number(parting), recording.decisions.length - 1) : null;
    this.timeline = new Timeline(byId("timeline"), recording, this);
    byId("depth-legend").textContent = `depth, down to ${this.timeline.deepest}`;
    byId("changed-legend").textContent = `${count(recording.changed.length)} changed by retrieval`;
    byId("changed-legend").hidden = !recording.changed.length && byId("changed-legend").dataset.basis !== "TESTED";
    this.changeSpeed(0);
  }

  toStep(step) {
    step = clamp(step, this.recording.lastStep);
    this.#show(step, this.recording.decisionAt(step));
  }

  toDecision(number) {
    number = clamp(number, this.recording.decisions.length - 1);
    this.#show(this.recording.decisions[number].step, number);
  }

  toAddress() {
    const { changed, lastStep } = this.recording;
    // A number may be copied from the page, with the separators of its thousands.
    const address = location.hash.toLowerCase().replace(/%2c|%20|[,_ ]/g, "");
    const [, name, number] = address.match(/^#([a-z]+)(?:=(\d+))?$/) ?? [];
    if (name === "step" && number) this.toStep(Number(number));
    else if (name === "decision" && number) this.toDecision(number - 1);
    else if (name === "changed") this.toDecision(changed[0] ?? 0);
    else if (name === "end") this.toStep(lastStep);
    else this.toDecision(this.parting ?? 0);
  }

  /** Returns the action of each navigation button, or false where it has nowhere to go. */
  moves() {
    const { decisions, changed, lastStep } = this.recording;
    const [here, now] = [this.#step, this.#decision];
    const step = (to) => to !== here && to >= 0 && to <= lastStep && (() => this.toStep(to));
    const decision = (to) => to in decisions && (() => this.toDecision(to));
    const earlier = here > decisions[now].step ? now : now - 1; // first back to where it was made
    return {
      start: (here > 0 || now > 0) && (() => this.toDecision(0)),
      end: step(lastStep),
      "previous-step": step(here - 1),
      "next-step": step(here + 1),
      "previous-decision": decision(earlier),
      "next-decision": decision(now + 1),
      "previous-changed": decision(changed.findLast((number) => number <= earlier)),
      "next-changed": decision(changed.find((number) => number > now)),
      ...(this.twin && { parting: decision(this.parting) }),
    };
  }

  changeSpeed(by) {
    this.#speed = clamp(this.#speed + by, SPEEDS.length - 1);
    byId("speed").textContent = `${count(SPEEDS[this.#speed])} steps/s`;
  }

  playOrPause() {
    if (this.#animation) return this.pause();
    if (this.#step === this.recording.lastStep) this.toStep(0);
    let [before, owed] = [null, 0];
    const tick = (now) => {
      // A hidden tab gets no ticks, and must not leap ahead when it is shown again.
      owed += (Math.min(now - (before ?? now), 250) / 1000) * SPEEDS[this.#speed];
      before = now;
      if (owed >= 1) this.toStep(this.#step + Math.floor(owed));
      owed %= 1;
      if (this.#step === this.recording.lastStep) this.pause();
      else this.#animation = requestAnimationFrame(tick);
    };
    this.#animation = requestAnimationFrame(tick);
    byId("play").firstChild.textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.#animation);
    this.#animation = null;
    byId("play").firstChild.textContent = "Play";
  }

  #show(step, number) {
    const { decisions, keys, lastStep } = this.recording;
    if (number !== this.#decision) this.#showDecision(number);
    [this.#step, this.#decision] = [step, number];
    drawScreen(byId("screen"), this.recording.screen(step));
    if (this.twin) this.#showTwin(step, number);
    this.timeline.point(step);
    const next = step < lastStep ? `, then the agent types ${keyName(keys[step])}` : "";
    byId("position").textContent = `Step ${count(step)} of ${count(lastStep)}${next}`;
    byId("ending").hidden = step < lastStep;
    for (const [id, move] of Object.entries(this.moves())) byId(id).disabled = !move;

    const address = step === decisions[number].step ? `#decision=${number + 1}` : `#step=${step}`;
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", address), ADDRESS_DELAY_MS);
  }

  /** Shows the twin at the same step, or at its last. */
  #showTwin(step, number) {
    const { recording, twin, parting } = this;
    const together = parting === null || (number <= parting && step === recording.decisions[number].step);
    const theirs = together && number in twin.decisions ? number : twin.decisionAt(step);
    const over = byId("twin").dataset.whole ? "Its game is over." : "The rest is in its own replay.";
    drawScreen(byId("twin-screen"), twin.screen(Math.min(step, twin.lastStep)));
    byId("own-choice").textContent = recording.why(number).did;
    byId("twin-choice").textContent = step < twin.lastStep ? twin.choice(theirs) : over;
    const note = number === parting ? "The two games part here." : `The games part at decision ${count(parting + 1)}.`;
    byId("parting-note").textContent = parting === null ? "The two games never part." : note;
  }

  #showDecision(number) {
    const { recording } = this;
    const { turn, passages } = recording.decisions[number];
    const title = `Decision ${count(number + 1)} of ${count(recording.decisions.length)}`;
    const aims = recording.aims(number);
    byId("decision-title").textContent = `${title}, turn ${count(turn)}${aims.retrieval && `, retrieval ${aims.retrieval}`}`;
    drawAims(aims);
    drawWhy(byId("why"), recording.why(number));
    drawOptions(byId("options"), recording.options(number));
    drawMessages(byId("messages"), recording.messages(number));
    if (passages !== recording.decisions[this.#decision]?.passages) { // or keep the scroll position
      drawPassages(byId("passages"), recording.passages(number));
    }
  }
}

function connect(player) {
  byId("play").onclick = () => player.playOrPause();
  byId("slower").onclick = () => player.changeSpeed(-1);
  byId("faster").onclick = () => player.changeSpeed(1);
  for (const id of Object.keys(player.moves())) {
    byId(id).onclick = () => {
      player.pause();
      player.moves()[id]();
    };
  }
  if (player.twin) byId("show-twin").onclick = () => document.body.classList.toggle("paired");
  pressButtonsByKeys();
  addEventListener("hashchange", () => player.toAddress());
}

Promise.all(["encoded", "encoded-twin"].map(Recording.decode)).then(
  (recordings) => {
    const player = new Player(...recordings);
    player.toAddress();
    connect(player);
  },
  (error) => {
    byId("decision-title").textContent = `This page is damaged, or the browser is too old: ${error}`;
  },
);
