// Lets a reply that arrives in pieces flow in letter by letter.
import { pause } from "./stream.js";

const CATCH_UP_MS = 300; // a little longer than the wait for the server's next piece
const letters = new Intl.Segmenter();
const wantsStillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Reveal {
  #show;
  #words = "";
  #from = 0;
  #until = 0;
  #frame;

  /** `show(text)` draws as much as is due. */
  constructor(show) {
    this.#show = show;
    show("");
  }

  /** Takes the whole text so far. */
  update(words) {
    if (words === this.#words) return;
    this.#from = Math.min(this.#due, words.length);
    this.#words = words;
    this.#until = performance.now() + (wantsStillness.matches || document.hidden ? 0 : CATCH_UP_MS);
    this.#draw();
  }

  /** Resolves once all is shown. It goes by the clock, because a hidden tab gets no frames. */
  async finish(words) {
    this.update(words);
    if (this.#msLeft) await pause(this.#msLeft);
  }

  get #msLeft() {
    return Math.max(0, this.#until - performance.now());
  }

  get #due() {
    return this.#words.length - ((this.#words.length - this.#from) * this.#msLeft) / CATCH_UP_MS;
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    const next = letters.segment(this.#words).containing(this.#due); // so that no emoji is cut in two
    this.#show(this.#words.slice(0, next?.index));
    if (next) this.#frame = requestAnimationFrame(() => this.#draw());
  }
}
