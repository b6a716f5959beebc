// The text that a walk writes, in the form that the pagetext package parses.

/** Longer than anything that is shown: the cut is made once secrets are hidden. */
const MAX_FIELD = 8000;

/** @type {(text: string) => string} */
const field = (text) => tidy(text).slice(0, MAX_FIELD);

/** A space of indentation, which the pagetext package keeps. */
const INDENT = "\x06";
/** The start and the end of struck text, until adjoining runs have been joined. */
const STRUCK = { start: "\x0e", end: "\x0f" };

class Output {
  /** @type {string[]} */
  pieces = [];
  /** The start of a heading or an item, held back until there is something to put after it. */
  prefix = "";
  controls = 0;
  /** Whether links show their addresses. */
  showsAddresses = false;

  toString() {
    return this.pieces
      .join("")
      .replace(/\x0f( *)\x0e/g, "$1")
      .replace(/[\x0e\x0f]/g, "~~")
      .replace(/ {2,}/g, " ")
      .replace(/\x06+(?= ?\n)/g, "")
      .replace(/ ?\n[\n ]*/g, "\n");
  }

  /** @param {string} piece */
  write(piece) {
    if (this.prefix && piece.trim()) {
      this.pieces.push(this.prefix);
      this.prefix = "";
    }
    this.pieces.push(piece);
  }

  /** @type {(el: Element, role: string, name: string, state?: string, style?: CSSStyleDeclaration | null) => string} */
  marker(el, role, name, state = "", style = null) {
    this.controls++;
    const labels = el instanceof HTMLSelectElement ? optionLabels(el) : "";
    // As JSON, a value keeps its line breaks and spaces.
    const held = role === "gridcell" || role === "canvas" ? "" : exactValueOf(el, role);
    const value = role === "link" && this.showsAddresses ? addressOf(el) : held;
    const encoded = value && JSON.stringify(value).replace(/ (?= )/g, "\\u0020");
    const states = statesOf(el, role, style) + state;
    return ` \x01${giveRef(el)}\x02${role}\x02${name.slice(0, MAX_FIELD)}\x02${encoded}\x02${states}\x02${labels}\x01 `;
  }

  /**
   * The marker of a scroll box or a picture.
   * @type {(el: Element, role: string, name: string, value?: string) => string}
   */
  placeMarker(el, role, name, value) {
    const fields = [giveRef(el, placeNumbers), role, field(name), value ? JSON.stringify(value) : "", "", ""];
    return ` \x01${fields.join("\x02")}\x01 `;
  }

  /** @type {(text: string, setting: Setting) => void} */
  text(text, setting) {
    const { style, inRow } = setting;
    // Editors indent with hard spaces.
    const inCode = setting.inCode || (!inRow && text.startsWith("\xa0\xa0"));
    const keepsLines =
      !inRow && text.includes("\n") && (inCode || /\S/.test(text)) && style?.whiteSpace.startsWith("pre");
    if (!keepsLines && !inCode) return this.words(collapse(text), setting);
    for (const [i, line] of (keepsLines ? text.split("\n") : [text]).entries()) {
      if (i) this.pieces.push("\n");
      const indented = inCode && !inRow && !this.prefix && /[\n\x06]$/.test(this.pieces.findLast(Boolean) ?? "");
      const indent = indented ? (/^[ \t\xa0]*/.exec(line)?.[0] ?? "") : "";
      if (indent) this.pieces.push(INDENT.repeat(indent.replaceAll("\t", "    ").length));
      this.words(collapse(line.slice(indent.length)), setting);
    }
  }

  /** @type {(text: string, setting: Setting) => void} */
  words(text, { struck }) {
    this.write(struck ? text.replace(/\S(.*\S)?/, `${STRUCK.start}$&${STRUCK.end}`) : text);
  }

  /**
   * Changes what has been written since start, if that is only words on one line.
   * @type {(start: number, change: (text: string) => string) => void}
   */
  reword(start, change) {
    // The line's own prefix may have been written with the first of them.
    while (start < this.pieces.length && /^(\x06*(-|#+|-?\w+\.) )*$/.test(this.pieces[start])) start++;
    const text = this.pieces.slice(start).join("");
    if (!text.trim() || /[\x01\x04\x05\n]/.test(text)) return;
    this.pieces.length = start;
    const struck = text.startsWith(STRUCK.start) && text.endsWith(STRUCK.end);
    this.pieces.push(struck ? STRUCK.start + change(text.replace(/[\x0e\x0f]/g, "")) + STRUCK.end : change(text));
  }
}

/** @param {HTMLSelectElement} select */
function optionLabels(select) {
  const offered = [...select.options].filter((option) => !option.disabled && !option.hidden);
  return offered.map((option) => field(option.label)).join("\x03");
}
