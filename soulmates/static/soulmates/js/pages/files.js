import { get } from "../api.js";
import { $, text } from "../dom.js";
import { onFileChosen } from "../upload.js";

const POLL_MS = 700;
const path = `soulmates/${$("[data-soulmate]").dataset.soulmate}/chat/import`;
const number = (value) => value.toLocaleString(document.documentElement.lang);

onFileChosen(async (uploadTo, show) => {
  let running = true;
  const poll = setInterval(async () => {
    const { done, total } = await get(path).catch(() => ({}));
    if (running && total) show(text("storing", { done: number(done), total: number(total) }), done / total);
  }, POLL_MS);
  try {
    const { imported } = await uploadTo(path);
    show(imported ? text("imported", { count: number(imported) }) : text("nothing-new"));
  } finally {
    running = false;
    clearInterval(poll);
  }
});
