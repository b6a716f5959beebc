// Text that a style puts before or after an element.

/** Where a style sheet cannot say which elements it gives text, these are the ones that a reading asks. */
const LIKELY_GENERATORS = "[class]:not(:has(*))";

/** Generated text that a reader needs, unlike an icon or a divider. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%✓✔✗✘★☆]|^[-−+.,]$/u;

/** @type {WeakMap<CSSStyleSheet, {rules: number, selectors: string[]}>} */
const generatingSelectors = new WeakMap();

/**
 * The selectors of the elements to which some rules may give text.
 * @param {CSSRuleList} rules
 * @returns {string[]}
 */
function selectorsWithText(rules) {
  const selectors = [];
  for (let i = 0, count = rules.length; i < count; i++) {
    const rule = rules[i];
    if (rule instanceof CSSImportRule && rule.styleSheet) selectors.push(...selectorsOfSheet(rule.styleSheet));
    const inner = /** @type {CSSGroupingRule} */ (rule).cssRules;
    if (inner?.length) selectors.push(...selectorsWithText(inner));
    const content = /** @type {CSSStyleRule} */ (rule).style?.getPropertyValue("content");
    // The characters of an icon font are not printed.
    if (!content || content === "none" || !collapse(content.replace(/^"|"$/g, ""))) continue;
    const stated = rule instanceof CSSStyleRule ? rule.selectorText : "&";
    const selector = stated.replace(/(^|\s)::(before|after)/g, "$1*").replace(/::(before|after)/g, "");
    selectors.push(/&|:scope|^[>+~]/.test(selector) ? LIKELY_GENERATORS : selector);
  }
  return selectors;
}

/**
 * @param {CSSStyleSheet} sheet
 * @returns {string[]}
 */
function selectorsOfSheet(sheet) {
  try {
    let known = generatingSelectors.get(sheet);
    if (known?.rules !== sheet.cssRules.length) {
      known = { rules: sheet.cssRules.length, selectors: selectorsWithText(sheet.cssRules) };
      generatingSelectors.set(sheet, known);
    }
    return known.selectors;
  } catch {
    return [LIKELY_GENERATORS]; // a sheet from another origin cannot be read
  }
}

/**
 * The elements under a root that may have generated text. Asking every element would double the time of a reading.
 * @param {Document | ShadowRoot} root
 * @returns {Set<Element>}
 */
function generatorsIn(root) {
  const selectors = new Set([...root.styleSheets, ...root.adoptedStyleSheets].flatMap(selectorsOfSheet));
  // :is() passes over a selector that it cannot parse.
  const found = new Set(selectors.size ? root.querySelectorAll(`:is(${[...selectors].join()})`) : []);
  indexOf(root).generators = selectors.has(LIKELY_GENERATORS) ? undefined : found;
  return found;
}

/**
 * The text that a style puts before an element, and after it.
 * @param {Element} el
 * @param {RootIndex} index
 * @returns {[string, string] | undefined}
 */
function generatedAround(el, { generators }) {
  // Another root's sheets can style a host, what is slotted, and a part.
  const isPlain = generators && !generators.has(el) && !shadowOf(el) && !slotOf(el) && attr(el, "part") === null;
  return isPlain ? undefined : [generatedText(el, "::before"), generatedText(el, "::after")];
}

/**
 * @param {Element} el
 * @param {string} pseudo
 */
function generatedText(el, pseudo) {
  const style = getComputedStyle(el, pseudo);
  const content = style.content;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  // What follows a slash is the alternative text, which replaces the rest.
  for (const [token, string] of content.matchAll(/[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    if (token.startsWith("counter")) return "";
    text = token === "/" ? "" : text + (string ?? "");
  }
  return text.replace(
    /\\(?:([\da-f]{1,2}) ?|(.))/g,
    (_, code, character) => character ?? String.fromCharCode(parseInt(code, 16)),
  );
}

/**
 * The generated text that is part of what the page says.
 * @param {Element} el
 * @param {"::before" | "::after"} pseudo
 */
function shownGeneratedText(el, pseudo) {
  const text = collapse(generatedText(el, pseudo));
  if (!MEANINGFUL.test(text)) return "";
  const style = getComputedStyle(el, pseudo);
  if (style.opacity === "0") return "";
  if (/icon|awesome|symbols/i.test(style.fontFamily)) return "";
  if (style.display !== "inline") return ` ${text} `;
  if (style.verticalAlign === "super" && !RUNS_ON.test(text)) return `^${text}`;
  const margin = pseudo === "::before" ? style.marginInlineEnd : style.marginInlineStart;
  return parseFloat(margin) >= WORD_SPACE ? ` ${text} ` : text;
}
