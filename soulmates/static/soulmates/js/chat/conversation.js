// Plays turns, for a soulmate and for quick chat alike, and keeps the page in step with the log.
import { $, element, fill, slot, text, toast } from "../dom.js";
import { Composer } from "./composer.js";
import { express, notices, showPartial, showsHelpline, signed } from "./message.js";
import { Reveal } from "./reveal.js";
import { pause, streamReply } from "./stream.js";
import { Transcript } from "./transcript.js";

const RESUME_WITHIN_MS = 5 * 60_000;
const POLL_MS = 1000;

// randomUUID needs HTTPS.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * The channel knows the API:
 *   draftName, readLog(query), sending(text) -> call, pickingUp?(turnId) -> call, toTurn?(result) -> turn,
 *   onTurn?(turn, reply) -> more to announce, onChange?(last row), onCaughtUp?()
 */
export class Conversation {
  busy = true;
  #channel;
  #turnsPlayed = 0;
  #loaded = false;

  constructor(channel) {
    this.#channel = channel;
    this.transcript = new Transcript(channel.readLog);
    this.composer = new Composer(channel.draftName, (words) => this.send(words));
    // Another tab or device may have played meanwhile.
    const lookAgain = () => document.hidden || this.busy || this.catchUp().catch((error) => this.#leaveIfGone(error));
    for (const event of ["focus", "online", "visibilitychange"]) addEventListener(event, lookAgain);
  }

  get last() {
    return this.transcript.rows.at(-1);
  }

  /** Resolves to whether the log could be read. */
  async open() {
    this.#complain(null);
    try {
      await this.catchUp();
      return true;
    } catch (error) {
      this.#complain(error, () => this.open());
      return false;
    }
  }

  /** Shows the log if it has moved on, and picks up whatever is under way. */
  async catchUp() {
    const turnsPlayed = this.#turnsPlayed;
    const page = await this.transcript.readLatest();
    if (turnsPlayed !== this.#turnsPlayed || (this.busy && this.#loaded)) return;
    if (!this.#loaded || this.transcript.isBehind(page)) {
      this.transcript.showLatest(page);
      if (!page.running) this.#channel.onCaughtUp?.();
    }
    this.#loaded = true;
    this.#setBusy(false);
    await this.#resume(page);
  }

  /** Signed out or erased elsewhere: neither the messages nor the draft may stay. */
  #leaveIfGone({ status }) {
    if (status !== 401 && status !== 404) return;
    this.composer.moveDraft(null);
    location.reload();
  }

  async #resume({ logs, running }) {
    const sent = this.composer.unconfirmed;
    const isIt = (words, masked) => masked || words === sent.text.normalize();
    const masked = (row) => row.notices?.some(({ kind }) => kind === "masked");
    if (
      sent &&
      logs.some((row) => row.speaker === "USER" && row.turnId > sent.after && isIt(row.message, masked(row)))
    ) {
      if (sent.failed) this.composer.takeOut(sent.text);
      this.composer.unconfirmed = undefined;
      this.#complain(null);
    } else if (sent && !sent.failed) {
      if (Date.now() - sent.at < RESUME_WITHIN_MS) return this.send(sent.text);
      this.#keepUnsent(sent, { message: text("unsent") });
    }
    if (running) await this.#pickUp(running);
  }

  async #pickUp({ turnId, userMessage }) {
    const isNew =
      userMessage && userMessage !== this.transcript.rows.findLast((row) => row.speaker === "USER")?.message;
    try {
      if (this.#channel.pickingUp) await this.play(this.#channel.pickingUp(turnId), userMessage);
      else await pause(POLL_MS);
    } catch (error) {
      if (isNew) this.#keepUnsent({ text: userMessage, key: newKey(), after: turnId - 1 }, error);
      return;
    }
    await this.catchUp(); // it may have replaced a turn, which only the log can tell
  }

  /** The same words after a failure keep their key, so that they can't be stored twice. */
  async send(words) {
    const earlier = this.composer.unconfirmed;
    const { key, after } = earlier?.text === words ? earlier : { key: newKey(), after: this.last?.turnId ?? 0 };
    const sent = { text: words, key, after, at: Date.now() };
    this.composer.unconfirmed = sent;
    this.#complain(null);
    try {
      await this.play({ ...this.#channel.sending(words), key }, words);
      this.composer.unconfirmed = undefined;
    } catch (error) {
      this.#keepUnsent(sent, error);
      if (error.code === "TURN_IN_PROGRESS") await this.catchUp().catch(() => {});
    }
  }

  /** Plays a turn in place of the last one, which stays if this fails. */
  async replace(call, words, turnId) {
    this.#complain(null);
    try {
      await this.play(call, words, turnId);
    } catch (error) {
      const stale = error.code === "NOT_LAST_TURN";
      this.#complain(error, stale ? () => this.open() : () => this.replace(call, words, turnId));
    }
  }

  /** Streams one turn onto the page. If it fails, the page is as it was. */
  async play(call, words, replacedTurnId) {
    let pending = [];
    let replaced = [];
    this.#turnsPlayed += 1;
    this.#setBusy(true);
    try {
      await this.transcript.toLatest();
      replaced = replacedTurnId ? this.transcript.ofTurn(replacedTurnId) : [];
      for (const message of replaced) message.hidden = true;
      pending = this.transcript.add(rowsOf({ userMessage: words, aiMessage: "" }));
      for (const message of pending) message.classList.add("pending", "arriving");
      const reveal = new Reveal((said) => showPartial(pending.at(-1), said));
      const show = (said) => reveal.update(said);
      const result = await streamReply(call, show, () => toast(text("reconnecting")));
      if (!result) return;
      const turn = this.#channel.toTurn?.(result, words) ?? result;
      await reveal.finish(turn.aiMessage);
      this.#finish(turn, [...replaced, ...pending]);
    } finally {
      for (const message of replaced) message.hidden = false;
      this.transcript.add([], pending);
      this.#setBusy(false);
    }
  }

  #finish(turn, replaced) {
    const twins = turn.id ? this.transcript.ofTurn(turn.id) : [];
    const reply = this.transcript.add(rowsOf(turn), [...replaced, ...twins]).at(-1);
    const change = turn.affectionDelta ? text("affection", { change: signed(turn.affectionDelta) }) : "";
    const more = this.#channel.onTurn?.(turn, reply) ?? [];
    const heard = [`${text("name")}: ${turn.aiMessage}`, ...turn.notices.map((notice) => notice.text), change, ...more];
    $("#announcer").textContent = heard.join(" ");
  }

  #keepUnsent(sent, error) {
    this.composer.unconfirmed = { ...sent, failed: true };
    this.composer.giveBack(sent.text);
    this.#complain(error, () => {
      const words = this.composer.text.startsWith(`${sent.text}\n`)
        ? sent.text
        : this.composer.text.trim() || sent.text;
      this.composer.takeOut(words);
      this.send(words);
    });
  }

  #complain(error, retry) {
    const problem = $("#problem");
    problem.hidden = !error;
    fill(problem, { message: error?.message ?? "" });
    slot("notices", problem).replaceChildren(...notices(error?.notices ?? []));
    if (error && showsHelpline(error)) express($(".scene"), "neutral");
    $(".note button", problem).onclick = () => (this.busy && this.#loaded) || retry();
  }

  #setBusy(busy) {
    if (busy && $(".after").contains(document.activeElement)) this.composer.focus();
    this.busy = this.composer.busy = busy;
    $(".talk").classList.toggle("busy", busy);
    if (busy || this.transcript.adrift) return;
    this.#offerChoices(this.last?.choices ?? []);
    this.#channel.onChange?.(this.last);
  }

  #offerChoices(choices) {
    const group = $(".choices");
    // Rebuilt only on a change, or the click that gives the window its focus would lose its button.
    if (choices.join("\n") === [...group.children].map((button) => button.textContent).join("\n")) return;
    group.replaceChildren(
      ...choices.map((words) => element("button", { textContent: words, onclick: () => this.send(words) })),
    );
  }
}

/** A turn as rows of the log. */
function rowsOf({ id, userMessage, aiMessage, ...rest }) {
  const shared = { kind: userMessage ? "chat" : "opener", ...rest, turnId: id, createdAt: new Date().toISOString() };
  const reply = { ...shared, speaker: "AI", message: aiMessage };
  return userMessage ? [{ ...shared, speaker: "USER", message: userMessage }, reply] : [reply];
}
