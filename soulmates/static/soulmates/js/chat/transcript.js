// The list of messages: a stretch of the log that grows as the player scrolls.
import { $, reporting } from "../dom.js";
import { renderMessage, rowOf } from "./message.js";

const PAGE = 30;
const NEAR_END_PX = 40;

export class Transcript {
  #list = $(".messages");
  #scroller = $(".scroller");
  #older = $("#older");
  #newer = $("#newer");
  #latest = $("#latest");
  #following = true;
  #followedEnd = 0;
  #readLog;

  /** `readLog(query)` resolves to a page of the log. */
  constructor(readLog) {
    this.#readLog = (query) => readLog({ size: PAGE, ...query });
    this.#loadsOnSight(this.#older, () => this.#loadOlder());
    this.#loadsOnSight(this.#newer, () => this.#loadNewer());
    this.#latest.addEventListener(
      "click",
      reporting(() => this.toLatest()),
    );
    this.#followTheEnd();
  }

  get messages() {
    return [...this.#list.children];
  }

  get rows() {
    return this.messages.map(rowOf);
  }

  /** True after a jump into the past, while later messages are not loaded. */
  get adrift() {
    return !this.#newer.hidden;
  }

  ofTurn(turnId) {
    return this.messages.filter((message) => rowOf(message).turnId === turnId);
  }

  /** Whether the latest page of the log has other turns than those shown. */
  isBehind({ logs }) {
    const turns = (rows) =>
      [...new Set(rows.map((row) => row.turnId).filter((id) => id >= (logs[0]?.turnId ?? 0)))].join();
    return !this.adrift && turns(logs) !== turns(this.rows);
  }

  readLatest() {
    return this.#readLog({});
  }

  showLatest({ logs, hasMore }) {
    this.#show(logs, hasMore, false);
    this.#toEnd();
  }

  async toLatest() {
    if (this.adrift) this.showLatest(await this.readLatest());
    this.#toEnd();
  }

  async jumpTo(id) {
    const [before, after] = await Promise.all([this.#readLog({ before: id + 1 }), this.#readLog({ after: id })]);
    this.#following = false;
    this.#show([...before.logs, ...after.logs], before.hasMore, after.hasMore);
    const found = this.messages.find((message) => rowOf(message).id === id);
    found?.classList.add("found-here");
    found?.scrollIntoView({ block: "center" });
    found?.querySelector("button").focus({ preventScroll: true });
  }

  /** Puts rows at the end, in place of some messages. Returns the new ones. */
  add(rows, replaced = []) {
    const messages = rows.map(renderMessage);
    for (const message of replaced) message.remove();
    this.#list.append(...messages);
    this.#tidy();
    if (this.#following) this.#toEnd();
    return messages;
  }

  #show(rows, older, newer) {
    this.#older.hidden = !older;
    this.#setNewer(newer);
    this.add(rows, this.messages);
  }

  #setNewer(newer) {
    this.#newer.hidden = !newer;
    this.#scroller.classList.toggle("adrift", newer);
  }

  async #loadOlder() {
    const first = this.#list.firstElementChild;
    const { logs, hasMore } = await this.#readLog({ before: rowOf(first).id });
    if (first !== this.#list.firstElementChild) return;
    const fromEnd = this.#scroller.scrollHeight - this.#scroller.scrollTop;
    this.#list.prepend(...logs.map(renderMessage));
    this.#older.hidden = !hasMore;
    this.#tidy();
    this.#scroller.scrollTop = this.#scroller.scrollHeight - fromEnd;
  }

  async #loadNewer() {
    const last = this.#list.lastElementChild;
    const { logs, hasMore } = await this.#readLog({ after: rowOf(last).id });
    if (last !== this.#list.lastElementChild) return;
    this.#setNewer(hasMore);
    this.add(logs);
  }

  #loadsOnSight(button, load) {
    const once = reporting(load); // a repeat finds its place taken, and is dropped
    button.addEventListener("click", once);
    const options = { root: this.#scroller, rootMargin: "300px" };
    new IntersectionObserver((seen) => seen.at(-1).isIntersecting && once(), options).observe(button);
  }

  /** Shows a day's divider on its first message alone. */
  #tidy() {
    let previous = "";
    for (const divider of this.#list.querySelectorAll(".day")) {
      divider.hidden = divider.textContent === previous || !divider.textContent;
      previous = divider.textContent || previous;
    }
    $("#intro").hidden = this.#list.childElementCount > 0;
  }

  /** Stays at the end as things grow, until the player scrolls up. */
  #followTheEnd() {
    this.#scroller.addEventListener("scroll", () => {
      // A change of size scrolls too, and says nothing of what the player wants.
      if (this.#following && this.#end !== this.#followedEnd) return;
      this.#following = !this.adrift && this.#end - this.#scroller.scrollTop < NEAR_END_PX;
      this.#followedEnd = this.#end;
      this.#latest.hidden = this.#following;
    });
    const resizes = new ResizeObserver(() => this.#following && this.#toEnd());
    for (const part of [this.#scroller, this.#list, $(".after")]) resizes.observe(part);
  }

  get #end() {
    return this.#scroller.scrollHeight - this.#scroller.clientHeight;
  }

  #toEnd() {
    this.#following = this.#latest.hidden = true;
    this.#scroller.scrollTop = this.#followedEnd = this.#end;
  }
}
