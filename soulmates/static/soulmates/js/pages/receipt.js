// Shows the finished receipt as soon as there is one.
import { get } from "../api.js";
import { $ } from "../dom.js";

/** Asks ever more rarely, since an erasure may wait for the night. */
function checkIn(ms) {
  setTimeout(async () => {
    const { status } = await get(`erasures/${$("[data-receipt]").dataset.receipt}`).catch(() => ({}));
    if (status === "done") location.reload();
    else checkIn(ms * 1.5);
  }, ms);
}

checkIn(1000);
