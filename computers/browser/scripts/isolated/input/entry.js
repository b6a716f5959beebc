// Putting text into fields.

/**
 * The field itself or, if a code is split over a row of one-character boxes that begins with it, the boxes.
 * @param {Element} el
 * @param {number} length
 * @returns {Element[]}
 */
function boxesFrom(el, length) {
  if (!(el instanceof HTMLInputElement) || el.maxLength !== 1 || length < 2) return [el];
  const inputs = everywhere("input").filter(isShown);
  const row = inputs.slice(inputs.indexOf(el)).slice(0, length);
  const isBox = (/** @type {Element} */ each) => each instanceof HTMLInputElement && each.maxLength === 1 && each.type === el.type && each.form === el.form;
  return row.length === length && row.every(isBox) ? row : [el];
}

/** @type {(on: Document, command: string, dialog?: boolean, value?: string) => boolean} */
const execCommand = (on, command, dialog, value) => Document.prototype.execCommand.call(on, command, dialog, value);

/**
 * Replaces the text of a field as typing would, or gives each of several boxes one character.
 * @param {Element[]} fields
 * @param {string} text
 * @param {boolean} [secret]
 */
async function insertInto(fields, text, secret) {
  for (const [i, el] of fields.entries()) {
    if (secret) secretFields.add(el);
    if (el instanceof HTMLElement) el.focus();
    selectAllText(el);
    const data = fields.length > 1 ? [...text][i] : text;
    // Masks and filters act on these two, which the command does not send.
    const accepts = (/** @type {string} */ type) =>
      focused() === el && el.dispatchEvent(new InputEvent(type, { inputType: "insertText", data, bubbles: true, cancelable: true, composed: true }));
    if (accepts("beforeinput") && accepts("textInput") && focused() === el) execCommand(document, "insertText", false, data);
    el.dispatchEvent(new KeyboardEvent("keyup", { key: "Unidentified", bubbles: true, composed: true }));
    await undefined; // lets the page draw the next box
  }
}

/** @param {Element} el */
function selectAllText(el) {
  if (isTextField(el)) el.select();
  else getSelection()?.selectAllChildren(el);
}

/** Chromium types line by line and lays the field out each time, so longer text is pasted. */
const TYPED_LINES = 50;

/**
 * Replaces the text of a field as a paste would, without the clipboard.
 * @param {Element} el
 * @param {string} text
 */
function pasteInto(el, text) {
  selectAllText(el);
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  if (!el.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true })) || focused() !== el) return;
  if (el instanceof HTMLTextAreaElement) {
    // The last character is typed, so that the page hears of it all from the browser.
    const characters = [...(el.maxLength < 0 ? text : text.slice(0, el.maxLength))];
    el.value = characters.slice(0, -1).join("");
    execCommand(document, "insertText", false, characters.at(-1) ?? "");
  } else {
    const lines = Object.assign(document.createElement("div"), { innerText: text });
    execCommand(document, "insertHTML", false, lines.innerHTML);
  }
}
