// Rows and cells. A cell that spans several is written in each of them, so that every value stands under its heading.

/** What parts the cells of a row. The pagetext package writes it as "|". */
const CELL_MARK = "\x05";
/** The most columns that one cell, or one gap between cells, is taken to span. */
const MAX_SPAN = 100;
/** The longest text of a spanning cell that is repeated. */
const MAX_REPEATED = 120;

/** @type {(tag: string, role: string) => boolean} */
const groupsRows = (tag, role) =>
  /^t(able|head|body|foot)$/.test(tag) || (!!role && /^(table|grid|treegrid|rowgroup)$/.test(role));

/** @type {(tag: string, role: string, display: string) => boolean} */
const isRow = (tag, role, display) => tag === "tr" || role === "row" || (display === "table-row" && !role);

/** @type {(tag: string, role: string, display: string) => boolean} */
const isCell = (tag, role, display) =>
  tag === "td" || tag === "th" || display === "table-cell" || (!!role && /(cell|header)$/.test(role));

/**
 * Whether a row only lays out a page, and so is not written on one line. A table with column headings holds data.
 * @param {Element} row
 */
function laysOutPage(row) {
  if (!firstIn(row, "table,h1,h2,h3,iframe")) return false;
  if (firstIn(row, "iframe")) return true;
  const table = closest(row, (each) => matches(each, "table,[role=table],[role$=grid]"));
  return !table || !firstIn(table, ":scope > thead, :scope > tbody > tr > th, [role=columnheader]");
}

/**
 * The number that a cell gives for its column, or 0. Some grids number only the headings
 * that they draw, so a heading goes by the cell that stands under it.
 * @param {Element} cell
 */
function statedColumn(cell) {
  const stated = Number(attr(cell, "aria-colindex"));
  if (!stated || attr(cell, "role") !== "columnheader") return stated;
  const first = closest(cell, (each) => matches(each, TABLES))?.querySelector("[role=gridcell][aria-colindex]");
  const { left, width } = boxOf(cell);
  const under = [...(first?.closest(ROWS)?.querySelectorAll("[aria-colindex]") ?? [])]
    .filter((each) => width && Math.abs(boxOf(each).left - left) < 3 && Math.abs(boxOf(each).width - width) < 3)
    .map((each) => Number(each.ariaColIndex));
  return under.includes(stated) ? stated : (under[0] ?? stated);
}

/**
 * The children of a row in the order of their columns, which in a grid need not be that of the markup.
 * @param {Node[]} children
 */
function inColumnOrder(children) {
  const cells = children.filter((child) => child instanceof Element);
  const column = (/** @type {Element} */ cell) => Number(attr(cell, "aria-colindex"));
  return cells.length && cells.every(column) ? cells.sort((a, b) => column(a) - column(b)) : children;
}

/**
 * What stands in the further places of a spanning cell. A figure is marked, so that it is not added up twice.
 * @param {Element} cell
 * @param {string} written
 */
function repetitionOf(cell, written) {
  const text = written.replace(/\x01[^\x02]*\x02[^\x02]*\x02([^\x02]*)[^\x01]*\x01/g, "$1").trim();
  if (text.length > MAX_REPEATED) return "(merged)";
  return /\d/.test(text) && !matches(cell, "th,thead *,[role$=header]") ? `${text} (merged)` : text;
}

/** A group of rows as it is being read. No cell spans beyond its group. */
class RowGroup {
  row = 0;
  column = 0;
  /** By column, the cell that reaches down into later rows. @type {{text: string, lastRow: number}[]} */
  spanning = [];

  beginRow() {
    this.row++;
    this.column = 0;
  }

  /**
   * Passes the places that cells above have taken, and any others up to a column.
   * @param {number} upTo
   */
  skip(upTo) {
    let text = "";
    for (; ; this.column++) {
      const above = this.spanning[this.column];
      const taken = above?.lastRow >= this.row;
      if (!taken && this.column >= upTo) return text;
      text += `${taken ? above.text : ""} ${CELL_MARK} `;
    }
  }

  /**
   * What comes before a cell.
   * @param {Element} cell
   */
  beginCell(cell) {
    const stated = statedColumn(cell) || 1;
    return this.skip(Math.min(stated - 1, this.column + MAX_SPAN));
  }

  /**
   * What comes after a cell.
   * @param {Element} cell
   * @param {() => string} written gives the cell's text
   */
  endCell(cell, written) {
    const span = (/** @type {string} */ name) =>
      parseInt((cell instanceof HTMLTableCellElement ? attr(cell, name) : null) ?? attr(cell, `aria-${name}`) ?? "1");
    const columns = hasAttributes(cell) ? Math.min(Math.max(span("colspan") || 1, 1), MAX_SPAN) : 1;
    const rows = hasAttributes(cell) ? span("rowspan") : 1;
    const first = this.column;
    this.column += columns;
    if (columns === 1 && rows === 1) return ` ${CELL_MARK} `;

    const text = repetitionOf(cell, written());
    const lastRow = rows === 0 ? Infinity : this.row + rows - 1;
    for (let column = first; column < this.column; column++) this.spanning[column] = { text, lastRow };
    // A cell that has its row to itself is a caption, and belongs to no column.
    const isCaption = first === 0 && !cell.nextElementSibling && !matches(cell, "thead *") && !this.isTakenFurtherOn();
    return ` ${CELL_MARK} ${isCaption ? "" : `${text} ${CELL_MARK} `.repeat(columns - 1)}`;
  }

  /** Whether a cell above has taken a place further on in this row. */
  isTakenFurtherOn() {
    return this.spanning.slice(this.column).some((above) => above.lastRow >= this.row);
  }

  /** What comes after the last cell of a row. */
  endRow() {
    return this.skip(this.spanning.findLastIndex((above) => above?.lastRow >= this.row) + 1);
  }
}

/**
 * Says so if a grid has more rows than it has put on the page.
 * @param {Element} el
 * @param {number} shown
 */
function missingRows(el, shown) {
  const all = Number(attr(el, "aria-rowcount"));
  if (all < 0) return "(The table does not say how many rows it has. There may be more.)";
  return all > shown ? `(The table has ${all} rows, and only ${shown} are here. Scroll or page it for the rest.)` : "";
}

/**
 * Where among a rendering's pieces a numbered row was written.
 * @typedef {{index: number, from: number, to: number}} Written
 */

/**
 * Puts a grid's rows in the order of their numbers, and joins those of one number: a grid recycles its rows, and may
 * draw frozen columns and headings in rows of their own. Columns that are not drawn are left out. It counts the rows.
 * @type {(pieces: string[], written: Written[]) => number}
 */
function orderRows(pieces, written) {
  /** @type {Map<number, string[]>} */
  const rows = new Map();
  /** @type {boolean[]} */
  const used = [];
  for (const { index, from, to } of written) {
    const cells = rows.get(index) ?? [];
    const [lead, ...texts] = pieces.slice(from, to).join("").split(CELL_MARK);
    for (const [column, text] of [lead, ...texts].entries()) {
      if (!text.trim()) continue;
      // Of two copies of a cell, the later one lies on top.
      cells[column] = text;
      used[column] = true;
    }
    rows.set(index, cells);
    pieces.fill("", from, to);
  }
  const lines = [...rows]
    .sort(([a], [b]) => a - b)
    .map(([, cells]) => {
      const shown = used.flatMap((_, column) => (column ? [cells[column] ?? ""] : []));
      return [cells[0] ?? "", ...shown, ""].join(` ${CELL_MARK} `);
    });
  pieces[written[0].from] = `\n${lines.join("\n")}\n`;
  return rows.size;
}
