// Tells *actions* from speech.
import { element } from "./dom.js";

// *waves* is an action. 2*3*4 and **this** are not.
const ACTION = /(?<![\w*])\*(?![\s*])([^*]*[^\s*])\*(?![\w*])/;
const UNFINISHED_ACTION = /(?<![\w*])\*[^\s*][^*]*$/;
const BETWEEN_SENTENCES = /(^|[.!?…~"”\n])\s*$/;

/** An action between sentences gets a line of its own; one inside a sentence is emphasis. */
export function styled(words) {
  const parts = words.split(ACTION);
  const isBeat = (index) =>
    index % 2 === 1 && index < parts.length && BETWEEN_SENTENCES.test(parts[index - 1].slice(-20));
  return parts.map((part, index) => {
    if (index % 2) return element("em", { textContent: part, className: isBeat(index) ? "beat" : "" });
    const trimmed = isBeat(index - 1) ? part.trimStart() : part;
    return isBeat(index + 1) ? trimmed.trimEnd() : trimmed;
  });
}

/** For a reply that is still arriving, whose last action may lack its closing asterisk. */
export const styledSoFar = (words) => styled(UNFINISHED_ACTION.test(words) ? `${words.trimEnd()}*` : words);

/** What is said aloud, or else the whole. */
export function speech(words) {
  const spoken = styled(words).map((part) => (part.className ? " " : (part.textContent ?? part)));
  return spoken.join("").trim() || words;
}
