// What every page does.
import { claimStorage } from "./drafts.js";

claimStorage();

// A page that comes back from the browser's history may belong to a player who has signed out since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

for (const input of document.querySelectorAll("input[data-browser-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

function openAndCloseDialogs({ target }) {
  const opener = target.closest("[data-opens]");
  if (opener || target.closest("[data-closes]")) target.closest("dialog")?.close();
  if (opener) document.getElementById(opener.dataset.opens).showModal();
}

// Before the button's own handler, so that focus is back on the page when that opens the next dialog.
document.addEventListener("click", openAndCloseDialogs, { capture: true });
