// One message of the transcript.
import { $, element, slot, stamp } from "../dom.js";
import { clock, day } from "../times.js";

// *waves* is an action. 2*3*4 and **this** are not.
const ACTION = /(?<![\w*])\*(?![\s*])([^*]*[^\s*])\*(?![\w*])/;
const UNFINISHED_ACTION = /(?<![\w*])\*[^\s*][^*]*$/;
const BETWEEN_SENTENCES = /(^|[.!?…~"”\n])\s*$/;

const rows = new WeakMap();
export const rowOf = (message) => rows.get(message);

/** An action between sentences gets a line of its own; one inside a sentence is emphasis. */
function styled(words) {
  const parts = words.split(ACTION);
  const isBeat = (index) => index % 2 === 1 && index < parts.length && BETWEEN_SENTENCES.test(parts[index - 1].slice(-20));
  return parts.map((part, index) => {
    if (index % 2) return element("em", { textContent: part, className: isBeat(index) ? "beat" : "" });
    const trimmed = isBeat(index - 1) ? part.trimStart() : part;
    return isBeat(index + 1) ? trimmed.trimEnd() : trimmed;
  });
}

export function showPartial(message, words) {
  const closed = UNFINISHED_ACTION.test(words) ? `${words.trimEnd()}*` : words;
  $(".bubble", message).replaceChildren(...(words ? styled(closed) : [stamp("typing")]));
}

/** The drawings of one character differ only in their file's name. */
export function express(root, emotion) {
  const drawing = $(".drawing", root);
  if (drawing && emotion) drawing.src = new URL(`${emotion}.svg`, drawing.src);
}

export const signed = (number) => (number > 0 ? `+${number}` : `−${-number}`);
export const notices = (list) => list.map(({ kind, text }) => stamp(kind === "crisis" ? "helpline" : "notice", { text }));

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
