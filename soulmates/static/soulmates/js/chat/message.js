// One message of the transcript.
import { styled, styledSoFar } from "../actions.js";
import { $, slot, stamp } from "../dom.js";
import { byline, clock, day } from "../times.js";

const rows = new WeakMap();
export const rowOf = (message) => rows.get(message);

export function showPartial(message, words) {
  $(".bubble", message).replaceChildren(...(words ? styledSoFar(words) : [stamp("typing")]));
}

/** The drawings of one character differ only in their file's name. */
export function express(root, emotion) {
  const drawing = $(".drawing", root);
  if (drawing && emotion) drawing.src = new URL(`${emotion}.svg`, drawing.src);
}

export const showsHelpline = ({ notices = [] }) => notices.some(({ kind }) => kind === "crisis");
export const signed = (number) => (number > 0 ? `+${number}` : `−${-number}`);
export const notices = (list) =>
  list.map(({ kind, text }) => stamp(kind === "crisis" ? "helpline" : "notice", { text }));

/** A row of the log outside the transcript, under who said it and when. */
export function quoted(template, row) {
  const item = stamp(template, byline(row));
  $(".said", item).append(...styled(row.message));
  return item;
}

/** Takes a row of the log, or as much of one as is known. */
export function renderMessage(row) {
  const message = stamp(`message-${row.speaker}`);
  rows.set(message, row);
  message.classList.toggle("forgotten", Boolean(row.forgotten));
  $(".bubble", message).append(...styled(row.message));
  if (row.createdAt) {
    $(".day", message).textContent = day(row.createdAt);
    Object.assign($("time", message), { dateTime: row.createdAt, textContent: clock(row.createdAt) });
  }
  if (row.speaker === "AI") decorateReply(message, row);
  return message;
}

function decorateReply(message, row) {
  express(message, row.emotion);
  if (row.affectionDelta) {
    const delta = slot("delta", message);
    delta.hidden = false;
    delta.classList.toggle("down", row.affectionDelta < 0);
    delta.lastElementChild.textContent = signed(row.affectionDelta);
  }
  if (row.remembered) $('[data-action="given"]', message)?.removeAttribute("hidden");
  message.append(...notices(row.notices ?? []));
}
