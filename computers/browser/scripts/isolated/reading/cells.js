// The rows of a table or a list as data: the text of each cell, in its column.

/**
 * @typedef {object} Row
 * @property {string[]} cells has a hole for a column that is not drawn
 * @property {Link[]} links
 * @property {number} index its aria-rowindex, or 0
 * @property {boolean} heading
 * @property {number} top where it was in the viewport when it was read
 * @property {number} bottom
 * @property {number[]} lefts where its cells begin within what scrolls sideways
 */

const ROWS = "tr,[role=row]";
const CELLS = "td,th,[role$=cell],[role$=header]";
/** The most columns of a table that are read. */
const MAX_COLUMNS = 2000;

/**
 * The shown elements within one that match, but for those within another that does.
 * @type {(el: Element, selector: string) => Element[]}
 */
const outermostIn = (el, selector) =>
  childrenOf(el).flatMap((child) => {
    if (!(child instanceof Element) || getComputedStyle(child).display === "none") return [];
    return matches(child, selector) ? [child] : outermostIn(child, selector);
  });

/** @type {(row: Row) => string} */
const rowText = (row) => row.cells.join("\n");

/** @type {(row: Row) => boolean} */
const isBlank = (row) => !rowText(row).trim();

/**
 * Whether a row is a line of an editor, whose spaces count.
 * @param {Element} row
 */
function isCodeLine(row) {
  const style = getComputedStyle(row);
  return isRichText(row) || (/mono|courier|consol/i.test(style.fontFamily) && !firstIn(row, "div,p"));
}

/** Reads rows as they are drawn at one moment. */
class RowReader {
  transcript = new Transcript();

  /** @param {Element} within */
  constructor(within) {
    this.setting = this.transcript.settingAround(within.firstElementChild ?? within);
  }

  /** @type {(el: Element, fill: (row: Row) => void) => Row} */
  row(el, fill) {
    const { top, bottom } = boxOf(el);
    this.transcript.links = [];
    const { links } = this.transcript;
    /** @type {Row} */
    const row = { cells: [], links, index: Number(attr(el, "aria-rowindex")), heading: false, top, bottom, lefts: [] };
    fill(row);
    return row;
  }

  /**
   * Reads rows of a table. A spanning cell is repeated, as it is in a page's text.
   * @param {Element[]} rows
   */
  tableRows(rows) {
    let group = new RowGroup();
    return rows.map((el, i) => {
      if (i && parentOf(el) !== parentOf(rows[i - 1])) group = new RowGroup();
      return this.row(el, (row) => this.fillFromCells(row, el, group));
    });
  }

  /** @type {(row: Row, el: Element, group: RowGroup) => void} */
  fillFromCells(row, el, group) {
    row.heading = isHeadingRow(el);
    group.beginRow();
    let line = "";
    for (const cell of outermostIn(el, CELLS)) {
      // A table whose headings scroll in a table of their own keeps an unseen copy of them.
      const text = this.transcript.textOf(cell, this.setting) || (row.heading ? tidy(cell.textContent) : "");
      const column = statedColumn(cell) - 1;
      if (column >= 0 && column < MAX_COLUMNS) {
        const span = Math.min(Number(attr(cell, "colspan") ?? attr(cell, "aria-colspan")) || 1, MAX_SPAN);
        for (let i = 1; i < span; i++) row.cells[column + i] = repetitionOf(cell, text);
        row.cells[column] = text;
        row.lefts[column] = boxOf(cell).left;
      } else {
        line += group.beginCell(cell) + text + group.endCell(cell, () => text);
      }
    }
    if (!row.cells.length) row.cells = (line + group.endRow()).split(CELL_MARK).slice(0, -1).map(tidy);
  }

  /**
   * Reads an item of a list. Its cells are the boxes that it is made of.
   * @param {Element} el
   */
  listRow(el) {
    if (matches(el, ROWS)) return this.tableRows([el])[0];
    return this.row(el, (row) => {
      if (isCodeLine(el)) row.cells = [(el.textContent ?? "").replace(UNPRINTED, "").replaceAll("\xa0", " ")];
      else row.cells = partsOf(el).map((part) => this.transcript.textOf(part, this.setting));
    });
  }
}

/**
 * The boxes that an item is made of, or the item itself if it is running text.
 * @param {Element} el
 * @returns {Element[]}
 */
function partsOf(el) {
  const children = childrenOf(el);
  if (roleOf(el) || children.some((child) => child instanceof Text && child.data.trim())) return [el];
  const parts = children.filter((child) => child instanceof Element).filter(isShown);
  if (parts.length === 1) return partsOf(parts[0]);
  return parts.length && parts.every((part) => getComputedStyle(part).display !== "inline") ? parts : [el];
}

/**
 * Adds what another sight of a row shows: further columns, or cells that have loaded since.
 * It reports false if the two disagree so much that they cannot be one row.
 * @type {(row: Row, sight: Row) => boolean}
 */
function mergeInto(row, sight) {
  const shared = sight.cells.flatMap((text, column) => (text && row.cells[column] ? [text === row.cells[column]] : []));
  const agrees = shared.length < 2 || shared.filter(Boolean).length >= shared.length / 3 || new Set(row.cells).size < 2;
  sight.cells.forEach((text, column) => {
    row.cells[column] = text || (row.cells[column] ?? "");
    row.lefts[column] ??= sight.lefts[column];
  });
  const known = new Set(row.links.map((link) => link.address));
  row.links.push(...sight.links.filter((link) => !known.has(link.address)));
  return agrees;
}

/**
 * Whether two sights from the same height are of one row.
 * @type {(a: Row, b: Row) => boolean}
 */
const isSameRow = (a, b) => (a.index ? a.index === b.index : a.top === b.top);
