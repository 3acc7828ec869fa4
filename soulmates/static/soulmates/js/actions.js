// Tells *actions* from speech.
import { element } from "./dom.js";

// *waves* is an action, **this** is stress, and 2*3*4 is neither.
const STRESS = /(?<![\w*])\*\*(?![\s*])([^*]*[^\s*])\*\*(?![\w*])/;
const ACTION = /(?<![\w*])\*(?![\s*])([^*]*[^\s*])\*(?![\w*])/;
const UNFINISHED = /(?<![\w*])(\*\*?)[^\s*][^*]*$/;
const BETWEEN_SENTENCES = /(^|[.!?…~"”\n])\s*$/;

/** An action between sentences gets a line of its own; one inside a sentence is emphasis. */
export function styled(words) {
  const parts = words.split(ACTION);
  const isBeat = (index) =>
    index % 2 === 1 && index < parts.length && BETWEEN_SENTENCES.test(parts[index - 1].slice(-20));
  return parts.flatMap((part, index) => {
    if (index % 2) return element("em", { textContent: part, className: isBeat(index) ? "beat" : "" });
    const trimmed = isBeat(index - 1) ? part.trimStart() : part;
    return stressed(isBeat(index + 1) ? trimmed.trimEnd() : trimmed);
  });
}

const stressed = (words) =>
  words.split(STRESS).map((part, index) => (index % 2 ? element("strong", { textContent: part }) : part));

/** For a reply that is still arriving, whose last asterisks may be unpaired so far. */
export function styledSoFar(words) {
  const settled = words.replace(/\*{1,2}$/, "").trimEnd();
  return styled(settled + (settled.match(UNFINISHED)?.[1] ?? ""));
}

/** What is said aloud, or else the whole. */
export function speech(words) {
  const spoken = styled(words).map((part) => (part.className ? " " : (part.textContent ?? part)));
  return spoken.join("").trim() || words;
}
