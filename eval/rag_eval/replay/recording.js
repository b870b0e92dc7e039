// A game as packing.py packed it. Steps and decisions count from 0.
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
  static async unpack(screens, story) {
    const [words, told] = await Promise.all([unzip(screens).arrayBuffer(), unzip(story).json()]);
    return new Recording(new Uint16Array(words), told);
  }

  #words;
  #story;
  #keyFrames = [];

  constructor(words, story) {
    this.#words = words;
    this.#story = story;
    this.keys = story.keys;
    this.depths = story.depths;
    this.health = story.health;
    this.decisions = story.decisions;
    this.lastStep = story.depths.length - 1;
    this.changed = story.decisions.flatMap(({ habit }, at) => (habit === null ? [] : [at]));

    const cells = new Uint16Array(ROWS * COLUMNS).fill(BLANK);
    for (let step = 0, next = 0; step <= this.lastStep; step++) {
      next = this.#advance(cells, next);
      if (step % KEY_FRAME_STEPS === 0) this.#keyFrames.push({ cells: cells.slice(), next });
    }
  }

  /** Applies the changes that begin at a word, and gives the word at which the next ones do. */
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

  /** The decision under way at a step. */
  decisionAt(step) {
    return this.decisions.findLastIndex((decision) => decision.step <= step);
  }

  goal(number) {
    return this.#story.texts[this.decisions[number].goal];
  }

  thought(number) {
    return this.#story.texts[this.decisions[number].thought];
  }

  options(number) {
    const { options, scores, chosen, habit } = this.decisions[number];
    return options.map((text, at) => ({
      words: this.#story.texts[text],
      score: scores[at],
      chosen: at === chosen,
      habit: at === habit,
    }));
  }

  passages(number) {
    return this.#story.readings[this.decisions[number].reading].map(([passage, name, cited]) => {
      const [text, title, section, source, licence, url] = this.#story.passages[passage];
      return { text, title, section, source, licence, url, about: this.#story.texts[name], cited };
    });
  }

  /** What the game said during a decision, after the latest that it said before. */
  messages(number) {
    const said = [];
    for (let at = number; at >= 0 && said.length < MESSAGES_SHOWN; at--) {
      const { turn, messages } = this.decisions[at];
      const texts = messages.map((text) => this.#story.texts[text]);
      said.unshift(...texts.map((text) => ({ turn, text, current: at === number })));
    }
    return said;
  }
}
