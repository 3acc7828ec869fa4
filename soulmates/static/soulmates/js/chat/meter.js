// The affection meter, and the milestones that a turn reaches.
import { $, fill, slot, stamp, text } from "../dom.js";

const meter = $(".meter");

/** Takes a soulmate or a turn. */
export function showAffection({ affectionScore, level, stage }) {
  const bar = $("progress", meter);
  fill(meter, { score: affectionScore, level, stage });
  bar.value = affectionScore - (level - 1) * bar.max;
}

/** Call it before the meter shows the turn. */
export function milestones({ level, stage, newBadges }) {
  const badges = newBadges.map((code) => stamp("badge", { title: text("new-badge"), text: text(code) }));
  if (level <= Number(slot("level", meter).textContent)) return badges;
  const news = stage === slot("stage", meter).textContent ? text("closer") : text("new-stage", { stage });
  return [stamp("level-up", { title: text("level-up", { level }), text: news }), ...badges];
}
