// Searches the log, and jumps to what was found.
import { get } from "../api.js";
import { $, element, fill, reporting, slot, stamp, text } from "../dom.js";
import { byline } from "../times.js";

const PAGE = 20;
const AROUND = 40;

function excerpt(message, words) {
  const at = message.toLowerCase().indexOf(words.toLowerCase());
  const end = at + words.length;
  if (at < 0) return [[...message].slice(0, 2 * AROUND).join("")]; // MySQL also matches across accents
  const [before, after] = [[...message.slice(0, at)], [...message.slice(end)]];
  return [
    (before.length > AROUND ? "…" : "") + before.slice(-AROUND).join(""),
    element("mark", { textContent: message.slice(at, end) }),
    after.slice(0, AROUND).join("") + (after.length > AROUND ? "…" : ""),
  ];
}

export function searchDialog(logsPath, jumpTo) {
  const dialog = $("#search");
  const [list, more] = [$(".found", dialog), slot("more", dialog)];
  let latest;

  function render(row, words) {
    const item = stamp("found", byline(row));
    slot("text", item).append(...excerpt(row.message, words));
    item.onclick = reporting(() => {
      dialog.close();
      return jumpTo(row.id);
    });
    return item;
  }

  async function search(query) {
    latest = query;
    more.hidden = true;
    try {
      const { logs, hasMore } = await get(logsPath, { size: PAGE, ...query });
      if (latest !== query) return;
      list.append(...logs.toReversed().map((row) => render(row, query.search)));
      fill(dialog, { status: list.childElementCount ? "" : text("no-match") });
      more.hidden = !hasMore;
      more.onclick = () => search({ ...query, before: logs[0].id });
    } catch (error) {
      fill(dialog, { status: error.message });
    }
  }

  $("form", dialog).addEventListener("submit", (event) => {
    event.preventDefault();
    const words = event.target.elements.words.value.trim().normalize();
    list.replaceChildren();
    if (words) search({ search: words });
  });
}
