// Dates in the player's language and time zone, which may differ from the browser's.
import { text } from "./dom.js";

const zone = document.querySelector('meta[name="time-zone"]').content;

function formatter(options) {
  const language = document.documentElement.lang;
  let format;
  try {
    format = new Intl.DateTimeFormat(language, { ...options, timeZone: zone });
  } catch {
    format = new Intl.DateTimeFormat(language, options); // a zone newer than this browser
  }
  return (moment) => format.format(new Date(moment));
}

export const clock = formatter({ timeStyle: "short" });
export const day = formatter({ dateStyle: "full" });
export const date = formatter({ dateStyle: "medium" });
export const recent = (moment) => (day(moment) === day(Date.now()) ? clock(moment) : date(moment));

/** Who said a row of the log, and when. */
export const byline = (row) => ({ who: text(row.speaker === "USER" ? "you" : "name"), when: date(row.createdAt) });
