// Keys that the script presses itself. They take no trip to the browser, and cannot land in another frame.
// The browser does nothing in answer to them, so each caller does what the key would have done.

/** The legacy code and the place on a US keyboard of each key that is not a letter or a digit. */
const KEY_PLACES = new Map(/** @type {[string, [number, string]][]} */ ([
  ["Backspace", [8, "Backspace"]], ["PageUp", [33, "PageUp"]], ["PageDown", [34, "PageDown"]], ["End", [35, "End"]],
  ["Home", [36, "Home"]], ["ArrowLeft", [37, "ArrowLeft"]], ["ArrowUp", [38, "ArrowUp"]],
  ["ArrowRight", [39, "ArrowRight"]], ["ArrowDown", [40, "ArrowDown"]], [" ", [32, "Space"]],
  [";", [186, "Semicolon"]], ["=", [187, "Equal"]], [",", [188, "Comma"]], ["-", [189, "Minus"]],
  [".", [190, "Period"]], ["/", [191, "Slash"]], ["`", [192, "Backquote"]], ["[", [219, "BracketLeft"]],
  ["\\", [220, "Backslash"]], ["]", [221, "BracketRight"]], ["'", [222, "Quote"]],
]));
/** The characters that take Shift, and the keys that they are on. */
const SHIFTED = { characters: `)!@#$%^&*(:+<_>?~{|}"`, keys: "0123456789;=,-./`[\\]'" };

/**
 * @param {string} key
 * @returns {KeyboardEventInit}
 */
function keyInit(key) {
  const shifted = key.length === 1 ? SHIFTED.characters.indexOf(key) : -1;
  const plain = shifted < 0 ? key : SHIFTED.keys[shifted];
  const shiftKey = shifted >= 0 || /^[A-Z]$/.test(key);
  if (/^[a-z\d]$/i.test(plain)) {
    const upper = plain.toUpperCase();
    return { key, shiftKey, keyCode: upper.charCodeAt(0), code: (/\d/.test(upper) ? "Digit" : "Key") + upper };
  }
  const [keyCode, code] = KEY_PLACES.get(plain) ?? [0, ""];
  return { key, shiftKey, keyCode, code };
}

/** What every event of a gesture has. */
const BUBBLING = { bubbles: true, cancelable: true, composed: true };

/**
 * Sends an event as part of the action, and reports whether the page let it pass.
 * @type {(el: Element, event: Event) => boolean}
 */
function emit(el, event) {
  wire?.dispatchEvent(new Event("gesture"));
  return el.dispatchEvent(event);
}

/** @type {(el: Element, type: string, key: string, more?: KeyboardEventInit) => boolean} */
const emitKey = (el, type, key, more) =>
  emit(el, new KeyboardEvent(type, { ...BUBBLING, view: window, ...keyInit(key), ...more }));

/**
 * Presses a key and lets it go.
 * @param {Element} el
 * @param {string} key
 * @param {KeyboardEventInit} [modifiers]
 * @param {() => unknown} [byDefault] what the key does unless the page takes it
 */
function pressKey(el, key, modifiers, byDefault) {
  if (emitKey(el, "keydown", key, modifiers)) byDefault?.();
  emitKey(el, "keyup", key, modifiers);
}

/**
 * Runs an editing command as its key would: the page hears of it first, and may do the work itself.
 * @param {Element} el
 * @param {InputEventInit} announcement
 * @param {string} command
 * @param {string} [value]
 */
function edit(el, announcement, command, value) {
  /** @type {(type: string) => boolean} */
  const accepts = (type) => focused() === el && emit(el, new InputEvent(type, { ...BUBBLING, ...announcement }));
  if (!accepts("beforeinput")) return;
  if (announcement.inputType === "insertText" && !accepts("textInput")) return;
  if (focused() === el) Document.prototype.execCommand.call(document, command, false, value);
}

/** @type {(el: Element, data: string) => void} */
const insertText = (el, data) => edit(el, { inputType: "insertText", data }, "insertText", data);

/** @type {(el: Element) => void} */
const deleteSelection = (el) =>
  pressKey(el, "Backspace", {}, () => edit(el, { inputType: "deleteContentBackward" }, "delete"));

/** @type {(el: Element, character: string) => void} */
function typeCharacter(el, character) {
  const charCode = character.codePointAt(0);
  pressKey(el, character, {}, () => {
    if (emitKey(el, "keypress", character, { charCode, keyCode: charCode })) insertText(el, character);
  });
}

/** Gives the page a moment for what it does right after a key, such as moving the cursor or drawing. */
function caughtUp() {
  return within(30, (done) => {
    wire?.addEventListener("settled", done, { once: true });
    if (wire?.dispatchEvent(new Event("settle", { cancelable: true })) !== false) done();
  });
}

/**
 * Whether the page listens for a kind of event at an element, around it or everywhere.
 * @param {Element} el
 * @param {WeakSet<object>} listeners from `heard`
 * @param {string} attributes a selector for the handlers that are written in HTML
 */
function isHeard(el, listeners, attributes) {
  return (!!wire && listeners.has(wire)) || !!closest(el, (each) => listeners.has(each) || matches(each, attributes));
}
