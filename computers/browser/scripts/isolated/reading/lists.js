// The numbers of list items.

const LISTS = new Set(["ol", "ul", "menu"]);

/** @type {[number, string][]} */
const ROMAN_DIGITS = [
  [1000, "m"], [900, "cm"], [500, "d"], [400, "cd"], [100, "c"], [90, "xc"],
  [50, "l"], [40, "xl"], [10, "x"], [9, "ix"], [5, "v"], [4, "iv"], [1, "i"],
];

/** @param {number} number */
function roman(number) {
  let text = "";
  for (const [worth, digits] of ROMAN_DIGITS) {
    text += digits.repeat(Math.floor(number / worth));
    number %= worth;
  }
  return text;
}

/** @type {(number: number) => string} */
const lettered = (number) =>
  number ? lettered(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26)) : "";

/**
 * @param {number} number
 * @param {string} type a value of list-style-type
 */
function numeral(number, type) {
  let text = String(number);
  if (number > 0 && /^(lower|upper)-(alpha|latin)$/.test(type)) text = lettered(number);
  if (number > 0 && number < 4000 && type.endsWith("-roman")) text = roman(number);
  if (type === "decimal-leading-zero") text = text.padStart(2, "0");
  return type.startsWith("upper") ? text.toUpperCase() : text;
}

/** A list as it is being read. */
class List {
  /**
   * @param {Element} el
   * @param {List} [outer]
   */
  constructor(el, outer) {
    /** @type {number} */
    this.depth = outer ? outer.depth + 1 : 0;
    this.ordered = el instanceof HTMLOListElement;
    this.step = el instanceof HTMLOListElement && el.reversed ? -1 : 1;
    this.next = parseInt(attr(el, "start") ?? "");
    if (!this.ordered || Number.isNaN(this.next)) {
      const isItem = (/** @type {Element} */ child) => getComputedStyle(child).display === "list-item";
      this.next = this.step > 0 ? 1 : [...el.children].filter(isItem).length;
    }
  }

  /**
   * Counts an item, and returns its number as it is shown, or "" if it shows none.
   * @param {Element} item
   * @param {CSSStyleDeclaration} style
   */
  numberOf(item, style) {
    if (style.display !== "list-item") return "";
    const stated = parseInt(attr(item, "value") ?? "");
    const number = Number.isNaN(stated) ? this.next : stated;
    this.next = number + this.step;
    const type = style.listStyleType;
    return /^(none|disc|circle|square|disclosure-|")/.test(type) ? "" : numeral(number, type);
  }
}

/**
 * Whether an element is an editor's margin of line numbers, which read apart from their lines say nothing.
 * @param {Element} el
 */
function isLineNumbers(el) {
  if (!el.firstElementChild || !/^\P{L}*\d{4}\P{L}*$/u.test((el.textContent ?? "").slice(0, 300))) return false;
  const { width, height } = boxOf(el);
  return width < 90 && height > width;
}
