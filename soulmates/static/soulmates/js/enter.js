// Enter, as an input method sees it.
const ENDS_IN_HANGUL = /\p{Script=Hangul}$/u;

/**
 * Calls `act` for Enter without Shift, once the text is whole. It may call twice, so `act` must empty the field.
 *
 * In Korean the last syllable is still being composed when Enter is pressed, and that one press must both finish it
 * and act. In Japanese and Chinese the same press only picks a word.
 */
export function onEnter(field, act) {
  let pressedWhileComposing = false;
  let shift = false;
  field.addEventListener("keydown", (event) => {
    const enter = !event.shiftKey && (event.key === "Enter" || event.code.endsWith("Enter"));
    const composing = event.isComposing || event.keyCode === 229;
    shift = event.shiftKey;
    pressedWhileComposing = enter && composing;
    if (enter && !composing) {
      event.preventDefault();
      act();
    }
  });
  field.addEventListener("compositionend", ({ data }) => {
    if (pressedWhileComposing && ENDS_IN_HANGUL.test(data)) setTimeout(act);
    pressedWhileComposing = false;
  });
  // Safari and phone keyboards report no plain Enter, only the line break that follows.
  field.addEventListener("beforeinput", (event) => {
    if (event.inputType === "insertLineBreak" && !shift) {
      event.preventDefault();
      act();
    }
  });
}
