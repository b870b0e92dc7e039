// Plots the whole game on one canvas: depth, hit points and the decisions that retrieval changed.
"use strict";

const MARK_HEIGHT = 10; // in pixels, of the strip of marks along the top
const MARGIN = 3;
const REACH = 8; // in pixels, within which a click lands on a mark
const LEAST_DEPTH = 8; // of the scale, so that a game on one level is not drawn as deep

class Timeline {
  #box;
  #recording;

  /** `player` is sent to the step that the user clicks or drags to, or to a mark that is near. */
  constructor(box, recording, player) {
    this.#box = box;
    this.#recording = recording;
    this.deepest = recording.depths.reduce((a, b) => Math.max(a, b), 1);
    box.ariaValueMax = recording.lastStep;

    let pressed = null; // where, until the pointer has been dragged away
    const stepAt = (x) => {
      const { left, width } = box.getBoundingClientRect();
      return ((x - left) / width) * recording.lastStep;
    };
    box.addEventListener("pointerdown", ({ pointerId, clientX }) => {
      box.setPointerCapture(pointerId);
      pressed = clientX;
      const step = stepAt(clientX);
      const gap = (number) => Math.abs(recording.decisions[number].step - step);
      const nearest = recording.changed.reduce((a, b) => (gap(b) < gap(a) ? b : a), recording.changed[0]);
      if (nearest !== undefined && gap(nearest) <= stepAt(clientX + REACH) - step) player.toDecision(nearest);
      else player.toStep(Math.round(step));
    });
    box.addEventListener("pointermove", ({ pointerId, clientX }) => {
      if (!box.hasPointerCapture(pointerId) || (pressed !== null && Math.abs(clientX - pressed) < REACH)) return;
      pressed = null;
      player.toStep(Math.round(stepAt(clientX)));
    });
    new ResizeObserver(() => this.#draw()).observe(box);
  }

  point(step) {
    this.#box.ariaValueNow = step;
    this.#box.querySelector(".needle").style.left = `${100 * this.#share(step)}%`;
  }

  #share(step) {
    return step / Math.max(this.#recording.lastStep, 1);
  }

  #draw() {
    const { depths, health, decisions, changed, lastStep } = this.#recording;
    const { clientWidth: width, clientHeight: height } = this.#box;
    const canvas = this.#box.querySelector("canvas");
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const use = (name) => (pen.fillStyle = getComputedStyle(canvas).getPropertyValue(name));
    const top = MARK_HEIGHT + MARGIN;
    const room = height - top - MARGIN;

    // A column shows the whole range of its steps, so that a brief drop in hit points still shows.
    const plot = (values, drop, filled) => {
      for (let x = 0; x < width; x++) {
        const [first, last] = [x, x + 1].map((edge) => Math.round((edge / width) * lastStep));
        const drops = values.slice(first, last + 1).map((it) => Math.min(Math.max(drop(it), 0), 1));
        const [high, low] = [filled ? 0 : Math.min(...drops), Math.max(...drops)];
        pen.fillRect(x, top + high * room, 1, (low - high) * room + 1.5);
      }
    };
    use("--depth");
    pen.globalAlpha = 0.4;
    plot(depths, (depth) => depth / Math.max(this.deepest, LEAST_DEPTH), true);
    pen.globalAlpha = 1;
    use("--health");
    plot(health, (percent) => 1 - percent / 100, false);
    use("--changed");
    for (const number of changed) {
      pen.fillRect(this.#share(decisions[number].step) * (width - 2), 0, 2, MARK_HEIGHT);
    }
  }
}
