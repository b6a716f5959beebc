// Plain text, with no refs: what is saved to a file, and what is read from rows as they scroll past.

/** @typedef {{text: string, address: string}} Link */

/**
 * Where a link leads, or "" for any other element.
 * @param {Element} el
 */
function addressOf(el) {
  const written = matches(el, "a,area") ? attr(el, "href") : null;
  return written === null ? embeddedPDF(el) : (URL.parse(written, document.baseURI)?.href ?? "");
}

class Transcript extends Rendering {
  /** @type {Link[]} */
  links = [];
  marksPlaces = false;
  mutesLabels = false;
  /** The rows that stand for each element that draws only some of them. @type {Map<Element, Row[]>} */
  gathered = new Map();

  /**
   * The text of one element, on one line.
   * @type {(el: Element, setting: Setting) => string}
   */
  textOf(el, setting) {
    this.pieces = [];
    if (!checkVisibility(el, { opacityProperty: true }) && !setting.inCanvasTable) return "";
    this.element(el, { ...setting, inRow: true });
    this.iconInCell(el, 0);
    return String(this)
      .replace(/\x04.*|[\x05\x06]/g, " ")
      .replace(/\s+/g, " ")
      .trim();
  }

  /** @type {(el: Element, outer: Setting) => void} */
  element(el, outer) {
    const rows = this.gathered.get(el);
    if (!rows) return super.element(el, outer);
    for (const { cells, links } of rows) {
      const line = cells.length > 1 ? ["", ...cells, ""].join(` ${CELL_MARK} `) : (cells[0] ?? "");
      this.pieces.push(`\n${line.replace(/^ +(?!\x05)/, (indent) => INDENT.repeat(indent.length))}\n`);
      this.links.push(...links);
    }
  }

  /** @type {(el: Element, role: string) => string} */
  marker(el, role) {
    if (CHECKABLE.has(role)) return isChecked(el) ? " (checked) " : " (unchecked) ";
    return ` ${exactValueOf(el, role).split("\n").map(collapse).join("\n")} `;
  }

  /** @type {(el: Element, role: string, setting: Setting) => void} */
  control(el, role, setting) {
    this.lookAt(el, setting);
    const address = addressOf(el);
    if (address && !setting.hiding) this.links.push({ text: field(nameOf(el, role)), address });
    const showsValue = LEAVES.has(tagOf(el)) || (CHECKABLE.has(role) && !hasText(el));
    if (showsValue || (isRichText(el) && isSecret(el))) this.write(this.marker(el, role));
    else this.children(el, setting);
  }

  /** @type {(el: Element, control: Element, setting: Setting) => void} */
  label(el, control, setting) {
    if (!isShown(control) && CHECKABLE.has(roleOf(control))) this.write(this.marker(control, roleOf(control)));
    this.lookAt(el, setting);
    this.children(el, setting);
  }

  /** @type {(el: Element, tag: string, setting: Setting) => void} */
  plain(el, tag, setting) {
    super.plain(el, tag, setting, "");
  }
}

/**
 * The text and the links of the frame, or of one element, with all that has been gathered of its virtual lists.
 * @param {string} ref
 */
function transcribe(ref) {
  const transcript = new Transcript();
  for (const each of undrawn) {
    const rows = gatherings.get(each.el)?.rows();
    if (rows) transcript.gathered.set(each.table ?? each.holder ?? each.el, rows);
  }
  if (ref) transcript.element(elementAt(ref), transcript.settingAround(elementAt(ref)));
  else transcript.page();
  return { text: String(transcript), links: transcript.links };
}
