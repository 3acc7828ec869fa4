import { $$ } from "../dom.js";
import { keepDrafts } from "../drafts.js";
import { recent } from "../times.js";

for (const time of $$("time")) time.textContent = recent(time.dateTime);
keepDrafts("soulmate", $$("[data-conversation]").map((item) => item.dataset.conversation));
