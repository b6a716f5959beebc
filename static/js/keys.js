// A driver's keyboard. Keys go to a hidden text box, since only a text box gets
// pasted text, composed characters and a phone's keyboard.

const apple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/**
 * Returns Chromium's modifier bits. The remote browser runs on Linux, so Command becomes Control.
 * @param {KeyboardEvent | MouseEvent} event
 */
export function modifiers(event) {
  const control = event.ctrlKey || (apple && event.metaKey);
  return (event.altKey ? 1 : 0) | (control ? 2 : 0) | (event.metaKey && !apple ? 4 : 0) | (event.shiftKey ? 8 : 0);
}

/**
 * @param {HTMLTextAreaElement} box
 * @param {(input: import("./screen.js").Input) => void} send
 * @param {() => void} leave is called on a second Escape, the keyboard's way out
 */
export function listenToKeys(box, send, leave) {
  /** @type {Map<string, string>} */
  const held = new Map();
  let lastKey = "";
  // A phone reports Backspace only if there is something to delete.
  const filler = " ";
  const reset = () => (box.value = filler);

  /** @param {string} code */
  function release(code, bits = 0) {
    const key = held.get(code);
    if (held.delete(code)) send({ type: "keyup", key, code, modifiers: bits });
  }

  box.addEventListener("focus", reset);
  box.addEventListener("blur", () => [...held.keys()].forEach((code) => release(code)));
  box.addEventListener("keyup", (event) => release(event.code, modifiers(event)));
  box.addEventListener("keydown", (event) => {
    const { key, code } = event;
    const again = key === lastKey;
    lastKey = again ? "" : key;
    const composes = event.isComposing || event.keyCode === 229 || ["Dead", "Process", "Unidentified"].includes(key);
    const alternate = key.length === 1 && (event.getModifierState("AltGraph") || (apple && event.altKey));
    const pastes =
      ((event.ctrlKey || event.metaKey) && key.toLowerCase() === "v") || (event.shiftKey && key === "Insert");
    if (composes || alternate || pastes) return;
    event.preventDefault();
    if (key === "Escape" && again) return leave();
    held.set(code, key);
    send({ type: "keydown", key, code, modifiers: modifiers(event) });
    // macOS reports no release of a key pressed with Command.
    if (apple && event.metaKey) release(code, modifiers(event));
  });

  function flush() {
    if (box.value.length > filler.length) send({ type: "text", text: box.value.slice(filler.length) });
    else if (!box.value) for (const type of ["keydown", "keyup"]) send({ type, key: "Backspace", code: "Backspace" });
    reset();
  }
  box.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || flush());
  box.addEventListener("compositionend", flush);
}
