// The message box and its draft.
import { $ } from "../dom.js";
import { loadDraft, saveDraft } from "../drafts.js";
import { onEnter } from "../enter.js";

export class Composer {
  #box = $(".composer textarea");
  #button = $(".composer button");
  #draftName;
  #unconfirmed;
  #busy = true;

  /** Without a `draftName`, nothing is kept in the browser. */
  constructor(draftName, onSend) {
    const draft = draftName && loadDraft(draftName);
    this.#draftName = draftName;
    this.#unconfirmed = draft?.unconfirmed;
    this.#box.value ||= draft?.text ?? "";
    this.#fit();

    let composing = false;
    const submit = () => {
      if (this.#busy || !this.text.trim()) return;
      if (composing) this.#box.blur(); // or the syllable would stay with the keyboard, and start the next message
      this.#box.focus();
      const words = this.text.trim();
      this.text = "";
      onSend(words);
    };
    this.#box.addEventListener("compositionstart", () => (composing = true));
    this.#box.addEventListener("compositionend", () => (composing = false));
    this.#box.addEventListener("input", () => this.#changed());
    this.#box.form.addEventListener("submit", (event) => {
      event.preventDefault();
      submit();
    });
    onEnter(this.#box, submit);
    this.focus();
  }

  get text() {
    return this.#box.value;
  }

  set text(words) {
    this.#box.value = words;
    this.#changed();
  }

  /** The message that was sent, with its key, until the server is known to have stored it. */
  get unconfirmed() {
    return this.#unconfirmed;
  }

  set unconfirmed(sent) {
    this.#unconfirmed = sent;
    this.#changed();
  }

  set busy(busy) {
    this.#busy = busy;
    this.#fit();
  }

  /** Not on a phone, where the keyboard would cover the chat. */
  focus() {
    if (matchMedia("(pointer: fine)").matches) this.#box.focus();
  }

  /** Before whatever was typed since. */
  giveBack(words) {
    if (!this.text.startsWith(words)) this.text = [words, this.text].filter(Boolean).join("\n");
  }

  takeOut(words) {
    if (this.text.startsWith(words)) this.text = this.text.slice(words.length).trimStart();
  }

  /** With null, the draft is deleted and no other is kept. */
  moveDraft(name) {
    if (this.#draftName) saveDraft(this.#draftName, null);
    this.#draftName = name;
    this.#changed();
  }

  #changed() {
    const draft = this.text || this.#unconfirmed ? { text: this.text, unconfirmed: this.#unconfirmed } : null;
    if (this.#draftName) saveDraft(this.#draftName, draft);
    this.#fit();
  }

  #fit() {
    this.#button.disabled = this.#busy || !this.text.trim();
    this.#box.style.height = "";
    if (this.text) this.#box.style.height = `${this.#box.scrollHeight + 2}px`;
  }
}
