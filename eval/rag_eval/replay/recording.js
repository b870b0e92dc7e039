// Reads a game as encoding.py wrote it. Steps and decisions count from 0.
"use strict";

const KEY_FRAME_STEPS = 256; // a whole screen is kept this often, so that any step is near one
const MESSAGES_SHOWN = 30;

function unzip(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

class Recording {
  /** Reads the page's elements whose ids begin so, or gives null if it has none. */
  static async decode(id) {
    if (!byId(`${id}-game`)) return null;
    const [screens, game] = ["screens", "game"].map((part) => byId(`${id}-${part}`).textContent);
    const [words, fields] = await Promise.all([unzip(screens).arrayBuffer(), unzip(game).json()]);
    return new Recording(new Uint16Array(words), fields);
  }

  #words;
  #values; // texts and passages, which decisions refer to by number
  #keyFrames = [];

  constructor(words, game) {
    this.#words = words;
    this.#values = game.values;
    this.keys = game.keys;
    this.depths = game.depths;
    this.health = game.health;
    this.decisions = game.decisions;
    this.lastStep = game.depths.length - 1;
    this.changed = game.decisions.flatMap(({ unaided }, at) => (Number.isInteger(unaided) ? [at] : []));

    const cells = new Uint16Array(ROWS * COLUMNS).fill(BLANK);
    for (let step = 0, next = 0; step <= this.lastStep; step++) {
      next = this.#advance(cells, next);
      if (step % KEY_FRAME_STEPS === 0) this.#keyFrames.push({ cells: cells.slice(), next });
    }
  }

  /** Applies one frame's changes, which begin at the word `start`. Returns where the next begin. */
  #advance(cells, start) {
    const words = this.#words;
    const count = words[start];
    for (let at = start + 1; at <= start + count; at++) cells[words[at]] = words[at + count];
    return start + 1 + 2 * count;
  }

  screen(step) {
    let { cells, next } = this.#keyFrames[Math.floor(step / KEY_FRAME_STEPS)];
    cells = cells.slice();
    for (let left = step % KEY_FRAME_STEPS; left > 0; left--) next = this.#advance(cells, next);
    return cells;
  }

  /** Returns the number of the decision under way at a step. */
  decisionAt(step) {
    return this.decisions.findLastIndex((decision) => decision.step <= step);
  }

  aims(number) {
    return this.#values[this.decisions[number].aims];
  }

  choice(number) {
    return this.#values[this.decisions[number].did];
  }

  why(number) {
    return this.#values[this.decisions[number].why];
  }

  options(number) {
    const { options, scores, chosen, unaided, picked, proposed } = this.decisions[number];
    return options.map((text, at) => ({
      words: this.#values[text],
      score: scores[at],
      chosen: at === chosen,
      unaided: at === unaided,
      picked: picked && at === chosen,
      proposed: at === proposed,
    }));
  }

  passages(number) {
    return this.#values[this.decisions[number].passages].map((passage) => this.#values[passage]);
  }

  /** Returns the messages of a decision, preceded by the latest earlier ones. */
  messages(number) {
    const said = [];
    for (let at = number; at >= 0 && said.length < MESSAGES_SHOWN; at--) {
      const { turn, messages } = this.decisions[at];
      const texts = messages.map((text) => this.#values[text]);
      said.unshift(...texts.map((text) => ({ turn, text, current: at === number })));
      const { retrieval } = this.aims(at);
      if (at && retrieval !== this.aims(at - 1).retrieval) {
        said.unshift({ turn, text: `Retrieval was switched ${retrieval}.`, action: true });
      }
    }
    return said;
  }
}
