// What a reader takes from the look of text: that it is raised, lowered, struck out, or set apart from its neighbour.

/** @type {(tag: string, style: CSSStyleDeclaration) => boolean} */
const isStruck = (tag, style) => tag === "del" || style.textDecorationLine.includes("line-through");

/**
 * Whether a line runs through the whole of a control, or through its label.
 * @param {Element} el
 * @param {CSSStyleDeclaration | null} [style]
 */
function isStruckControl(el, style) {
  const tag = tagOf(el);
  // A line through an input itself would be through its value, which is not what it is called.
  const isField = tag === "input" && el instanceof HTMLInputElement && INPUT_ROLES[el.type] !== "button";
  if (!isField && isStruck(tag, style ?? getComputedStyle(el))) return true;
  return labelsOf(el).some((label) => isStruck("label", getComputedStyle(label)));
}

/**
 * "^" for an inline element that is raised, "_" for one that is lowered, and else "".
 * @param {Element} el
 * @param {string} tag
 * @param {CSSStyleDeclaration} style
 */
function shiftOf(el, tag, style) {
  if (tag === "sup") return "^";
  if (tag === "sub") return "_";
  const align = style.verticalAlign;
  if (align === "super") return "^";
  if (align === "sub") return "_";
  let rise = align.endsWith("top") ? 1 : parseFloat(align);
  if (!rise && style.position === "relative") rise = -parseFloat(style.top);
  if (!rise || !isSmaller(el, style)) return "";
  return rise > 0 ? "^" : "_";
}

/**
 * Whether an element's type is smaller than its parent's, or than that of the element before it.
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 */
function isSmaller(el, style) {
  const size = parseFloat(style.fontSize);
  const others = [parentOf(el), previousSiblingOf(el)];
  return others.some((other) => other instanceof Element && size < 0.9 * parseFloat(getComputedStyle(other).fontSize));
}

/** Raised text that reads rightly when it is run on: signs such as $ and ®, ordinal endings, and ".99". */
const RUNS_ON = /^(?:[^\p{L}\p{N}]*|st|nd|rd|th|[.,]\d+)$/u;

/**
 * Writes raised or lowered text as in 10^6, x^(n+1) and H_(2)O.
 * @param {Element} el
 * @param {string} shift
 * @param {string} text
 */
function shifted(el, shift, text) {
  const words = tidy(text);
  if (RUNS_ON.test(words)) return text;
  const after = /\s$/.test(text) ? " " : "";
  const followed = !after && /^[\p{L}\p{N}]/u.test(nextSiblingOf(el)?.textContent ?? "");
  return shift + (followed || /[^\p{L}\p{N}]/u.test(words) ? `(${words})` : words) + after;
}

/** The least room beside an inline element, in pixels, that reads as a space. */
const WORD_SPACE = 3;

/**
 * Whether a margin, padding or border parts an inline element from the word that touches it in the markup.
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 * @param {"start" | "end"} side
 */
function standsApart(el, style, side) {
  const neighbour = side === "start" ? previousSiblingOf(el) : nextSiblingOf(el);
  if (neighbour instanceof Text) {
    const touches =
      side === "start" ? /[^\s(["“‘]/.test(neighbour.data.at(-1) ?? "") : /^[^\s.,;:!?)\]"”’]/.test(neighbour.data);
    if (!touches) return false;
  }
  if (!neighbour || tagOf(el) === "mark") return false;
  const parts = [`margin-inline-${side}`, `padding-inline-${side}`, `border-inline-${side}-width`];
  return parts.reduce((room, part) => room + (parseFloat(style.getPropertyValue(part)) || 0), 0) >= WORD_SPACE;
}

/**
 * Whether an inline element goes on with a number in smaller digits, as cents do.
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 */
function continuesInSmallDigits(el, style) {
  const first = firstChildOf(el);
  if (!(first instanceof Text) || !/^\d/.test(first.data)) return false;
  return /\d/.test(previousSiblingOf(el)?.textContent?.at(-1) ?? "") && isSmaller(el, style);
}

/**
 * What stands for the space before and after an inline element: " " or "".
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 * @param {string} shift
 */
function spacesAround(el, style, shift) {
  const before = !shift && (standsApart(el, style, "start") || continuesInSmallDigits(el, style));
  return [before ? " " : "", standsApart(el, style, "end") ? " " : ""];
}
