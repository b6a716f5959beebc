// One walk that writes the frame in reading order, in the form that the pagetext package parses.

/** Elements whose content is not text for a reader. */
const UNREAD = new Set(["head", "script", "style", "noscript", "template", "datalist", "title", "desc", "defs"]);
/** Elements whose children are only a fallback, or are shown as the control's value. */
const LEAVES = new Set(["select", "textarea", "input", "video", "audio", "iframe", "frame"]);
/** Longer than anything that is shown: the cut is made once secrets are hidden. */
const MAX_FIELD = 8000;
/** The longest text that is shown only as a control's name. */
const MAX_NAME = 200;

/** @type {(text: string) => string} */
const field = (text) => tidy(text).slice(0, MAX_FIELD);

/** A space of indentation, which the pagetext package keeps. */
const INDENT = "\x06";
/** The most levels of lists that are indented. */
const MAX_INDENT = 8;
/** The start and the end of struck text, until adjoining runs have been joined. */
const STRUCK = { start: "\x0e", end: "\x0f" };

/**
 * What an element passes down.
 * @typedef {object} Setting
 * @property {CSSStyleDeclaration | null} style
 * @property {string} cursor
 * @property {boolean} visible
 * @property {boolean} muted its text is already in a name
 * @property {boolean} inRow blocks do not break the line
 * @property {boolean} amongCells it is in a row, and not yet in a cell
 * @property {boolean} inCode it is in a pre element
 * @property {boolean} struck
 * @property {Set<Element>} generators the elements of its root that may have generated text
 * @property {RowGroup} rows
 * @property {List} [list]
 * @property {Pane} [pane] the nearest box that scrolls or clips it
 * @property {"" | "flow" | "overflow" | "whole"} [hiding] what an ancestor hides: all that is not positioned, all that
 *   is not fixed, or everything
 */

class Rendering {
  /** @type {string[]} */
  pieces = [];
  /** The start of a heading or an item, held back until there is something to put after it. */
  prefix = "";
  controls = 0;
  rows = 0;
  visibility = new Visibility();
  /** @type {Map<Document | ShadowRoot, Set<Element>>} */
  generators = new Map();

  toString() {
    return this.pieces
      .join("")
      .replace(/\x0f( *)\x0e/g, "$1")
      .replace(/[\x0e\x0f]/g, "~~")
      .replace(/ {2,}/g, " ")
      .replace(/\x06+(?= ?\n)/g, "")
      .replace(/ ?\n[\n ]*/g, "\n");
  }

  /** Walks the whole document. */
  page() {
    if (!document.documentElement) return;
    this.element(document.documentElement, {
      style: null, cursor: "auto", visible: true, muted: false, inRow: false, amongCells: false, inCode: false,
      struck: false, generators: this.generatorsOf(document), rows: new RowGroup(),
    });
  }

  /** @param {Document | ShadowRoot} root */
  generatorsOf(root) {
    const generators = this.generators.get(root) ?? generatorsIn(root);
    this.generators.set(root, generators);
    return generators;
  }

  /** @param {string} piece */
  write(piece) {
    if (this.prefix && piece.trim()) {
      this.pieces.push(this.prefix);
      this.prefix = "";
    }
    this.pieces.push(piece);
  }

  /** @type {(el: Element, role: string, name: string) => string} */
  marker(el, role, name) {
    this.controls++;
    const options = el instanceof HTMLSelectElement ? [...el.options].filter((option) => !option.disabled && !option.hidden) : [];
    const labels = options.map((option) => field(option.label)).join("\x03");
    // As JSON, a value keeps its line breaks and spaces.
    const value = exactValueOf(el, role);
    const encoded = value && JSON.stringify(value).replace(/ (?= )/g, "\\u0020");
    return ` \x01${[giveRef(el), role, name.slice(0, MAX_FIELD), encoded, statesOf(el, role), labels].join("\x02")}\x01 `;
  }

  /** @type {(el: Element, setting: Setting) => void} */
  children(el, setting) {
    const speaks = setting.visible && !setting.muted && !setting.hiding;
    const generates = speaks && setting.generators.has(el);
    if (generates) this.words(shownGeneratedText(el, "::before"), setting);
    // The children of a host or a slot belong to another root.
    const root = shadowOf(el) ?? (el instanceof HTMLSlotElement && rootOf(el.assignedNodes()[0] ?? el));
    const inner = root ? { ...setting, generators: this.generatorsOf(root) } : setting;
    for (const child of setting.amongCells ? inColumnOrder(childrenOf(el)) : childrenOf(el)) {
      if (child instanceof Element) this.element(child, inner);
      else if (child instanceof Text && speaks) this.text(this.seenOf(child, el, setting), setting);
    }
    if (generates) this.words(shownGeneratedText(el, "::after"), setting);
  }

  /**
   * A node's text if it can be seen, and else only the room that it takes.
   * @type {(node: Text, el: Element, setting: Setting) => string}
   */
  seenOf(node, el, setting) {
    const text = node.data;
    return !/\S/.test(text) || this.visibility.shows(node, el, setting) ? text : text.replace(/\S+/g, "");
  }

  /** @type {(text: string, setting: Setting) => void} */
  text(text, setting) {
    const { style, inRow, inCode } = setting;
    const keepsLines = !inRow && text.includes("\n") && (inCode || /\S/.test(text)) && style?.whiteSpace.startsWith("pre");
    if (!keepsLines && !inCode) return this.words(collapse(text), setting);
    for (const [i, line] of (keepsLines ? text.split("\n") : [text]).entries()) {
      if (i) this.pieces.push("\n");
      const indented = inCode && !inRow && !this.prefix && /[\n\x06]$/.test(this.pieces.findLast(Boolean) ?? "");
      const indent = indented ? (/^[ \t]*/.exec(line)?.[0] ?? "") : "";
      if (indent) this.pieces.push(INDENT.repeat(indent.replaceAll("\t", "    ").length));
      this.words(collapse(line.slice(indent.length)), setting);
    }
  }

  /** @type {(text: string, setting: Setting) => void} */
  words(text, { struck }) {
    this.write(struck ? text.replace(/\S(.*\S)?/, `${STRUCK.start}$&${STRUCK.end}`) : text);
  }

  /** @type {(el: Element, outer: Setting) => void} */
  element(el, outer) {
    const tag = tagOf(el);
    if (UNREAD.has(tag)) return;
    if (tag === "input" && isSecret(el)) keepSecret(el, "found");
    const style = getComputedStyle(el);
    const display = style.display;
    const role = roleOf(el, tag);
    const attributed = hasAttributes(el);
    if (display === "none" || (attributed && attr(el, "hidden") === "until-found")) {
      // Sites hide their file inputs behind buttons of their own, but an upload needs no click.
      if (isFileInput(el) && !labelsOf(el).some(isShown)) this.write(this.marker(el, role, nameOf(el, role)));
      return;
    }
    const setting = { ...outer, style, cursor: style.cursor, visible: style.visibility === "visible" };
    const stated = attributed ? (attr(el, "role") ?? "") : "";
    const boxed = display.startsWith("inline-");
    setting.struck = (outer.struck && !boxed) || (!outer.muted && isStruck(tag, style));
    if (!outer.muted && !LEAVES.has(tag)) this.visibility.enter(el, tag, style, setting);
    setting.inCode ||= tag === "pre";
    if (groupsRows(tag, stated)) setting.rows = new RowGroup();
    if (LISTS.has(tag)) setting.list = new List(el, outer.list);

    const inline = display.startsWith("inline") || display === "contents" || display.startsWith("ruby");
    const edge = inline && tag !== "br" ? (boxed ? " " : "") : outer.inRow || outer.muted ? " " : "\n";
    const runsOn = display === "inline" && !edge && !role && !outer.muted;
    const shift = runsOn || ((tag === "sup" || tag === "sub") && !outer.muted) ? shiftOf(el, tag, style) : "";
    const [before, after] = runsOn ? spacesAround(el, style, shift) : [edge, edge];
    const row = !outer.inRow && !outer.muted && isRow(tag, stated, display);
    const cell = outer.amongCells && !outer.muted && isCell(tag, stated, display);
    this.pieces.push(row ? "\n" : before);

    const waiting = this.prefix;
    const prefix = outer.muted ? "" : row ? this.beginRow(el, setting) : this.prefixOf(el, tag, setting);
    // An item's number stays in front of a heading or a list that the item begins with.
    if (prefix) this.prefix = waiting.endsWith(". ") && !row ? waiting + prefix.replaceAll(INDENT, "") : prefix;
    if (cell) {
      setting.amongCells = false;
      this.pieces.push(this.prefix, outer.rows.beginCell(el));
      this.prefix = "";
    }
    const start = this.pieces.length;
    const rows = this.rows;

    if (!setting.visible) LEAVES.has(tag) || this.children(el, setting);
    else if (role) this.control(el, role, setting);
    else if (el instanceof HTMLLabelElement && el.control) this.label(el, el.control, setting);
    else if (frameIDs.has(el)) this.frame(el);
    else this.plain(el, tag, setting, outer.muted ? "" : scripted(el, setting.cursor, outer.cursor));

    if (shift) this.reword(start, (text) => shifted(el, shift, text));
    if (tag === "ins") this.reword(start, (text) => text.replace(/\S(.*\S)?/, "(inserted: $&)"));
    if (cell) this.write(outer.rows.endCell(el, () => this.pieces.slice(start).join("")));
    if (row && setting.inRow) this.write(setting.rows.endRow());
    if (prefix && this.prefix) this.prefix = waiting;
    if (this.rows > rows && attr(el, "aria-rowcount")) this.pieces.push(`\n${missingRows(el, this.rows - rows)}`);
    this.pieces.push(row ? "\n" : after);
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

  /**
   * How a row's line begins. A table that only lays out a page has no rows.
   * @type {(el: Element, setting: Setting) => string}
   */
  beginRow(el, setting) {
    this.rows++;
    setting.rows.beginRow();
    setting.inRow = setting.amongCells = !laysOutPage(el);
    return setting.inRow ? `${CELL_MARK} ` : "";
  }

  /**
   * How the line of a heading or a list item begins.
   * @type {(el: Element, tag: string, setting: Setting) => string}
   */
  prefixOf(el, tag, { list, style, inRow }) {
    const role = attr(el, "role");
    if (tag === "li" && (!role || role === "listitem")) {
      const number = list && style ? list.numberOf(el, style) : "";
      if (inRow) return number && `${number}. `;
      return INDENT.repeat(2 * Math.min(list?.depth ?? 0, MAX_INDENT)) + (number ? `${number}. ` : "- ");
    }
    if (inRow) return "";
    if (/^h[1-6]$/.test(tag)) return `${"#".repeat(Number(tag[1]))} `;
    return role === "heading" ? "## " : "";
  }

  /** @type {(el: Element, role: string, setting: Setting) => void} */
  control(el, role, setting) {
    // Widget libraries keep such twins of their controls for forms to submit.
    if (attr(el, "aria-hidden") === "true" && attr(el, "tabindex") === "-1" && !isFileInput(el)) return;
    const name = nameOf(el, role);
    this.write(this.marker(el, role, name));
    if (LEAVES.has(tagOf(el))) return;
    const saysMore = NAMED_BY_CONTENT.has(role) && (name.length > MAX_NAME || (matches(el, "[aria-label],[aria-labelledby]") && hasOtherText(el, name)));
    this.children(el, { ...setting, muted: role !== "listbox" && (setting.muted || !saysMore) });
  }

  /**
   * A label's text is in its control's name. If the control itself is hidden, the label stands for it.
   * @type {(el: HTMLLabelElement, control: Element, setting: Setting) => void}
   */
  label(el, control, setting) {
    const role = roleOf(control);
    const standsIn = !isShown(control) && (CHECKABLE.has(role) || isFileInput(control));
    if (standsIn) this.write(this.marker(control, role, nameOf(control, role)));
    const inName = role && (standsIn || isShown(control)) && !matches(control, "[aria-label],[aria-hidden=true]") && (el.textContent ?? "").length <= MAX_NAME;
    this.children(el, { ...setting, muted: setting.muted || !!inName });
  }

  /** @param {Element} el */
  frame(el) {
    const { width, height } = boxOf(el);
    if (width > 1 && height > 1) this.pieces.push(`\n\x04${frameIDs.get(el)}\n`);
  }

  /** @type {(el: Element, tag: string, setting: Setting, certainty: string) => void} */
  plain(el, tag, setting, certainty) {
    if (certainty) this.write("\u200b");
    const start = this.pieces.length;
    const controls = this.controls;
    if (tag === "img" && !setting.muted && !setting.hiding && tidy(attr(el, "alt"))) this.write(` (image: ${tidy(attr(el, "alt"))}) `);
    if (!LEAVES.has(tag)) this.children(el, setting);
    if (!certainty) return;

    const holdsControls = this.controls > controls;
    const text = holdsControls ? "" : this.pieces.slice(start).join("");
    const isLeaf = !holdsControls && text.length <= MAX_NAME && !text.includes("\x04");
    const wrapsOne = this.controls === controls + 1 && !heard.takesDrops.has(el) && !tidy(this.pieces.slice(start).join("").replace(/\x01.*\x01/, ""));
    const listed = (isLeaf || (certainty === "surely" && !wrapsOne)) && boxOf(el).width + boxOf(el).height > 0;
    this.pieces[start - 1] = listed ? this.marker(el, "button", scriptedName(el)) : "";
    if (listed && isLeaf && !text.includes(CELL_MARK) && !matches(el, "[aria-label],[aria-labelledby]")) this.pieces.length = start;
  }
}

/**
 * Whether a control shows words that its name leaves out.
 * @param {Element} el
 * @param {string} name
 */
function hasOtherText(el, name) {
  const text = tidy(contentOf(el, { from: el }));
  return /[\p{L}\p{N}]/u.test(text) && !name.toLowerCase().includes(text.toLowerCase());
}

/** @param {{first: number, known: number}} refs */
function render({ first, known }) {
  numberFrom(first, known);
  const rendering = new Rendering();
  rendering.page();
  if (rendering.visibility.awaitsScroll) rendering.write("\n(Text further down is transparent, and may appear once it is scrolled to.)");
  const status = navigationTiming()?.responseStatus ?? 0;
  const title = field(document.title);
  return { text: String(rendering), title, status, loading: isArriving(), alerts: recentAlerts(), next: nextRef };
}
