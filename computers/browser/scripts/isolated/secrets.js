// Secret fields. Their values go to the browser's own process, which hides them wherever else they turn up.

const MASK = "•••";

/** Fields that are or were password fields. @type {WeakSet<Element>} */
const passwordFields = new WeakSet();
/** Other fields that were given a secret. @type {WeakSet<Element>} */
const secretFields = new WeakSet();
/** The last value of each field that was reported for keeping. @type {WeakMap<Element, string>} */
const keptValues = new WeakMap();

/** @param {Element} el */
function isPassword(el) {
  if (el instanceof HTMLInputElement && (el.type === "password" || /(current|new)-password/i.test(attr(el, "autocomplete") ?? ""))) passwordFields.add(el);
  return passwordFields.has(el);
}

/** @param {Element} el */
function isSecret(el) {
  if (isPassword(el) || secretFields.has(el)) return true;
  if (!isTextField(el)) return false;
  return /one-time-code/i.test(attr(el, "autocomplete") ?? "") || (!!el.value && /disc|circle|square/.test(getComputedStyle(el).getPropertyValue("-webkit-text-security")));
}

/**
 * Reports the value of a secret field, and says whether it has one.
 * @param {Element} el
 * @param {"typing" | "entered" | "found"} kind
 */
function keepSecret(el, kind) {
  const value = textIn(el);
  if (kind === "typing" || (value && keptValues.get(el) !== value)) notify({ kind, value });
  if (kind !== "typing") keptValues.set(el, value);
  return !!value.trim();
}

/** @param {Event} event */
function watchSecrets(event) {
  const el = event.type === "focusout" || event.type === "change" ? event.composedPath()[0] : focused();
  if (!(el instanceof Element) || !isSecret(el)) return;
  if (event.type === "copy" || event.type === "cut" || event.type === "dragstart") event.preventDefault();
  else keepSecret(el, !event.isTrusted || event.type === "focusin" ? "found" : event.type === "input" ? "typing" : "entered");
}

/** Sees "show password" even on a field that nobody has touched or read. */
const typeChanges = new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) {
    if (!(target instanceof HTMLInputElement) || oldValue?.toLowerCase() !== "password") continue;
    passwordFields.add(target);
    keepSecret(target, "found");
  }
});

/** Reports every secret field's value, so that the next call can be told all that there is to hide. */
function findSecrets() {
  for (const el of everywhere("input,textarea")) if (isSecret(el)) keepSecret(el, "found");
}

/** @type {(el: Element) => boolean} */
const showsSecret = (el) => isSecret(el) && !!textIn(el) && !matches(el, "input[type=password i]");

/** @type {(box: Box) => boolean} */
const hasArea = (box) => box.width > 0 && box.height > 0;

/**
 * The texts that an element shows other than in its text nodes.
 * @param {Element} el
 */
function ownTexts(el) {
  const value = matches(el, "input:not([type=password i]),textarea,select") ? textIn(el) : "";
  return [value, attr(el, "placeholder"), attr(el, "alt"), ...(generatedAround(el, indexOf(el)) ?? [])];
}

/** All that a picture of this frame could show, in pieces between line breaks, which a search for secrets skips. */
function shownText() {
  let own = "";
  let text = "";
  const fields = new Set(document.querySelectorAll("input,textarea,select,[placeholder],[alt]"));
  generatorsIn(document);
  const { generators } = indexOf(document);
  /** @type {(el: Element, nearShadow: boolean) => void} */
  const visit = (el, nearShadow) => {
    if (UNREAD.has(tagOf(el))) return;
    nearShadow ||= !!shadowOf(el);
    if (nearShadow || !generators || generators.has(el) || fields.has(el)) {
      for (const piece of ownTexts(el)) if (piece) own += `${piece}\n`;
    }
    for (const child of childrenOf(el)) {
      if (child instanceof Text) text += `${child.data}\n`;
      else if (child instanceof Element) visit(child, nearShadow);
    }
  };
  if (document.documentElement) visit(document.documentElement, false);
  return own + text.replace(UNPRINTED, "");
}

/**
 * The boxes in which a picture of this frame would show a secret.
 * @param {string[]} spellings
 * @returns {Box[]}
 */
function secretBoxes(spellings) {
  if (!spellings.length) return everywhere("input,textarea").filter(showsSecret).map(boxOf).filter(hasArea).map(plainBox);
  if (!document.documentElement) return [];
  const wanted = spellings.map((spelling) => spelling.toLowerCase().replace(/\s/g, ""));
  /** @type {DOMRect[]} */
  const boxes = [];
  /** All text without its spaces, and where each node ends in it: a secret may be spread over several. */
  let text = "";
  /** @type {{node: Text, end: number}[]} */
  const nodes = [];
  /** @param {Element} el */
  const visit = (el) => {
    if (UNREAD.has(tagOf(el))) return;
    const shown = ownTexts(el).join("").toLowerCase().replace(/\s/g, "");
    if (showsSecret(el) || (shown && wanted.some((secret) => shown.includes(secret)))) boxes.push(boxOf(el));
    for (const child of childrenOf(el)) {
      if (child instanceof Element) visit(child);
      else if (child instanceof Text) nodes.push({ node: child, end: (text += child.data.replace(UNPRINTED, "").toLowerCase().replace(/\s/g, "")).length });
    }
  };
  visit(document.documentElement);

  const range = document.createRange();
  for (const secret of wanted) {
    let i = 0;
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
      while (nodes[i].end <= at) i++;
      for (let j = i; j < nodes.length && (j === i || nodes[j - 1].end < at + secret.length); j++) {
        range.selectNodeContents(nodes[j].node);
        boxes.push(...range.getClientRects());
      }
    }
  }
  return boxes.filter(hasArea).map(plainBox);
}
