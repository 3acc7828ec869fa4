import { api } from "../api.js";
import { $, copy, onSubmit, reporting, text, toast } from "../dom.js";

const YEAR = 365 * 24 * 3600;
const zones = $("#zone");
const current = zones.value;
const known = new Set([current, "UTC", ...Intl.supportedValuesOf("timeZone")]);
zones.replaceChildren(
  ...[...known].sort().map((zone) => new Option(zone.replaceAll("_", " "), zone, false, zone === current)),
);

onSubmit($("#preferences"), async ({ nickname, language, timeZone, openers }) => {
  const chosen = {
    nickname: nickname.value,
    language: language.value,
    timeZone: timeZone.value,
    openers: openers.checked,
  };
  await api("PATCH", "players/me", chosen);
  if (chosen.language === document.documentElement.lang) toast(text("saved"));
  else location.reload();
});

// A cookie, so that the server sends each page in the right colours from the start.
$("#theme").onchange = ({ target }) => {
  document.documentElement.dataset.theme = target.value;
  document.cookie = `theme=${target.value}; path=/; samesite=lax; max-age=${target.value ? YEAR : 0}`;
};

$("#copy-id").onclick = reporting(() => copy($("#support-id").textContent));
