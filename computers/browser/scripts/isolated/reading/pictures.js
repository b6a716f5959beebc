// What has no words: pictures, canvases and icons.

const MEDIA = "img,svg,canvas,video,picture,iframe,object,embed";
/** The least width and height of a picture that gets a ref, in pixels. */
const PICTURE = { width: 200, height: 100 };

/**
 * "canvas" or "image" for an element that shows a picture, and else "".
 * @type {(el: Element, tag: string) => string}
 */
function pictureKind(el, tag) {
  if (tag === "canvas") return tag;
  return tag === "img" || tag === "svg" || tag === "video" || attr(el, "role") === "img" ? "image" : "";
}

/**
 * Whether a picture is large enough to carry meaning of its own. An empty alt says that it has none.
 * @type {(el: Element, box: DOMRect) => boolean}
 */
const isLargePicture = (el, box) =>
  box.width >= PICTURE.width &&
  box.height >= PICTURE.height &&
  (attr(el, "alt") !== "" || box.height > innerHeight / 2);

/** @param {Element} el */
function isInCanvas(el) {
  const canvas = Element.prototype.closest.call(el, "canvas");
  return !!canvas && isShown(canvas);
}

/** Attributes in which pages keep the words of a tooltip. */
const TOOLTIP = /^data-(.+-)?(tooltip|tip|title|label|hint)(-(content|text))?$/;
/** The longest hidden text that may name an icon. More is something else, such as the menu that it opens. */
const MAX_UNSEEN_NAME = 60;
/** Attributes that say what an element is for, in a programmer's words. */
const PURPOSES = ["data-action", "data-command", "name", "id", "data-testid"];
/** Words in an icon's classes that give its style or size. */
const STYLE_WORDS = new RegExp(
  "^(icons?|svg|ico|btn|button|solid|regular|light|outlined?|round(ed)?|filled|only|root|" +
    "small|medium|large|font|size|\\d*x[sl]?|.{0,2})$",
);

/**
 * The words in an identifier such as "deleteRow" or "icon-trash-can".
 * @param {string | null | undefined} identifier
 */
function wordsIn(identifier) {
  const words = (identifier ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u);
  return words.filter((word) => word === "up" || (!STYLE_WORDS.test(word) && !/\d/.test(word))).join(" ");
}

/**
 * What an icon shows, by the name that its sprite, file or class has for it.
 * @param {Element} el
 */
function iconWords(el) {
  const file = (tagOf(el) === "use" ? (attr(el, "href") ?? attr(el, "xlink:href")) : attr(el, "src")) ?? "";
  const fileName = file.startsWith("data:") ? "" : /([^/#]*?)(\.\w+)?(\?[^#]*)?$/.exec(file)?.[1];
  const named = wordsIn(attr(el, "data-icon") ?? attr(el, "icon") ?? (fileName || attr(el, "data-testid")));
  if (named) return named;
  // An icon set's classes share a prefix, as in "set set-trash".
  const classes = [...el.classList];
  const isIcon = matches(el, "i,svg,span:empty");
  const names = classes.flatMap((name) => {
    const [, prefix, rest] = /^(.*icons?|[a-z]+)[-_]+(.+)$/i.exec(name) ?? [];
    const shared = prefix && classes.some((other) => other !== name && other.startsWith(prefix));
    return /icon/i.test(prefix ?? "") || (isIcon && shared) ? wordsIn(rest) || [] : [];
  });
  return names[0] ?? "";
}

/**
 * The name of an icon in or of an element.
 * @param {Element} el
 */
function iconName(el) {
  const inner = [...Element.prototype.querySelectorAll.call(el, "*")];
  const isIcon = inner.length < 30 && !inner.some((part) => roleOf(part));
  const parts = isIcon ? [el, ...inner] : [el];
  const tooltip = (/** @type {Element} */ part) =>
    Element.prototype.getAttributeNames
      .call(part)
      .filter((name) => TOOLTIP.test(name))
      .map((name) => attr(part, name));
  const said = parts.flatMap((part) => [attr(part, "aria-label"), attr(part, "title"), ...tooltip(part)]);
  const described = referenced(el, "aria-describedby").map((source) => source.textContent);
  // Text that is hidden from screen readers or from sight, such as an icon font's ligature, still tells.
  const unseen = isIcon ? tidy(el.textContent) : "";
  const words = [...said, ...described, unseen.length <= MAX_UNSEEN_NAME ? unseen : ""]
    .map(tidy)
    .find((text) => /\p{L}/u.test(text) && text !== "true");
  return words ?? parts.reverse().map(iconWords).find(Boolean) ?? "";
}

/**
 * The best name for a control that has no accessible one.
 * @param {Element} el
 */
function guessedName(el) {
  return iconName(el) || PURPOSES.map((name) => wordsIn(attr(el, name))).find(Boolean) || "";
}

/**
 * The name of the icon that a cell shows, if it shows one.
 * @param {Element} cell
 */
function iconInside(cell) {
  const icon = firstIn(cell, "img,svg,i:empty,span[class]:empty");
  return icon && isShown(icon) && boxOf(icon).width > 1 ? iconName(icon) : "";
}

/**
 * Says that there is a picture. A large one gets a ref, by which it can be looked at.
 * @type {(out: Rendering, el: Element, kind: string, isControl: boolean) => void}
 */
function writePicture(out, el, kind, isControl) {
  const name = tidy(givenName(el, { from: el }));
  const box = boxOf(el);
  const large = out.marksPlaces && isLargePicture(el, box) && attr(el, "aria-hidden") !== "true";
  if (large) {
    const { width, height } = intersection(box, new DOMRect(0, 0, innerWidth, innerHeight));
    out.pictured += width * height;
  }
  if (large && !isControl) out.write(out.placeMarker(el, kind, name));
  else if (name && !(isControl && matches(el, LABELLED))) out.write(` (image: ${name}) `);
}
