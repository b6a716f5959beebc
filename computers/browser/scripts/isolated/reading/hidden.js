// Text that nobody can see: transparent, tiny, clipped, off the screen, or in the colour of its background.
// It is left out, since it is a way to plant instructions. In doubt, text counts as seen.

/** The lowest line of text, in pixels, and the lowest opacity, that can be read. */
const LEGIBLE = { height: 4, opacity: 0.05 };

/**
 * A box that scrolls or clips what it holds.
 * @typedef {{el: Element, outer?: Pane}} Pane
 */

/** @type {(el: Element) => Pane | undefined} */
function paneAround(el) {
  const clips = (/** @type {Element} */ each) =>
    !matches(each, "html,body") && getComputedStyle(each).overflow !== "visible";
  const outer = closest(parentOf(el), clips);
  return outer ? { el: outer, outer: paneAround(outer) } : undefined;
}

/** @type {(el: Element) => boolean} */
const isAnimated = (el) => Element.prototype.getAnimations.call(el).some((each) => each.playState === "running");

/**
 * Whether clip or clip-path leaves nothing of an element.
 * @param {CSSStyleDeclaration} style
 * @param {string} position
 */
function isClippedAway(style, position) {
  if (position === "absolute" || position === "fixed") {
    const [top, right, bottom, left] = style.clip.match(/-?[\d.]+|auto/g)?.map(Number) ?? [];
    if (right - left <= 1 || bottom - top <= 1) return true;
  }
  const path = style.clipPath;
  return path !== "none" && /^(inset\((50|[6-9]\d|100)%\)|circle\(0(px|%)?[ )]|polygon\((0(px|%)? 0(px|%)?(, )?)+\))/.test(path);
}

/** One reading's knowledge of what can be seen. */
class Visibility {
  range = document.createRange();
  /** Set once transparent text has been passed over that a script may reveal when it is scrolled to. */
  awaitsScroll = false;
  /** The boxes of all that paints a background or a picture. @type {{el: Element, box: DOMRect}[] | undefined} */
  painters;
  /** @type {Map<Element, Element | null>} */
  backdrops = new Map();
  /** @type {Map<Element | null, string>} */
  backdropColours = new Map();
  /** @type {Map<Element | undefined, {frame: DOMRect, across: number, down: number}>} */
  reaches = new Map();
  view = { width: innerWidth, height: innerHeight, scrollY };

  /**
   * Works out how an element hides all that it holds, if it does.
   * @type {(el: Element, tag: string, style: CSSStyleDeclaration, setting: Setting) => void}
   */
  enter(el, tag, style, setting) {
    if (tag === "html" || tag === "body" || setting.hiding === "whole") return;
    const position = style.position;
    // What is positioned escapes the overflow of a box that is not.
    if (position === "fixed" || (position === "absolute" && setting.hiding === "flow")) setting.hiding = "";
    if (this.isTransparent(el, style) || (isClippedAway(style, position) && !isAnimated(el))) {
      setting.hiding = "whole";
    } else if (setting.display !== "inline" && setting.display !== "contents" && style.overflow !== "visible") {
      setting.pane = { el, outer: setting.pane };
      const { width, height } = boxOf(el);
      const shut = (width <= 1 && style.overflowX !== "visible") || (height <= 1 && style.overflowY !== "visible");
      if (shut && !isAnimated(el)) setting.hiding = position === "static" ? "flow" : "overflow";
    }
  }

  /** @type {(el: Element, style: CSSStyleDeclaration) => boolean} */
  isTransparent(el, style) {
    if (Number(style.opacity) >= LEGIBLE.opacity || isAnimated(el)) return false;
    if (boxOf(el).top < this.view.height * 0.7 || /absolute|fixed/.test(style.position)) return true;
    // Many pages slide their sections in as these are scrolled to.
    if (style.transform !== "none") return false;
    this.awaitsScroll ||= boxOf(el).top > this.view.height && !!el.textContent?.trim();
    return true;
  }

  /** @type {(node: Text, el: Element, setting: Setting) => boolean} */
  shows(node, el, { style, pane }) {
    this.range.selectNodeContents(node);
    const box = this.range.getBoundingClientRect();
    if (box.height < LEGIBLE.height || box.width < 1 || this.isOutOfReach(box, pane)) return !!closest(el, isAnimated);
    return !style || el instanceof SVGElement || !this.blendsIn(el, style, box);
  }

  /**
   * Whether no scrolling brings a box into view.
   * @param {DOMRect} box
   * @param {Pane} [pane]
   * @returns {boolean}
   */
  isOutOfReach(box, pane) {
    const { width, height, scrollY } = this.view;
    if (box.right > 0 && box.left < width && box.bottom > -scrollY && (!pane || box.top < height)) return false;
    const { frame, across, down } = this.reachOf(pane?.el);
    const beside = box.right <= frame.left - across || box.left >= frame.right + across;
    if (beside || box.bottom <= frame.top - down) return true;
    return !!pane && this.isOutOfReach(frame, pane.outer);
  }

  /**
   * Where a pane lies, or else the viewport, and how far it scrolls.
   * @param {Element} [pane]
   */
  reachOf(pane) {
    return remembered(this.reaches, pane, () => {
      const scroller = pane ?? document.scrollingElement ?? document.body;
      return {
        frame: pane ? boxOf(pane) : new DOMRect(0, 0, this.view.width, this.view.height),
        across: scroller.scrollWidth - scroller.clientWidth,
        down: scroller.scrollHeight - scroller.clientHeight,
      };
    });
  }

  /**
   * Whether text is transparent, or has the colour of what lies behind it.
   * @type {(el: Element, style: CSSStyleDeclaration, box: DOMRect) => boolean}
   */
  blendsIn(el, style, box) {
    const ink = style.webkitTextFillColor;
    const clear = alphaOf(ink) < LEGIBLE.opacity;
    const backdrop = this.backdropOf(el, style);
    if (!clear && !isAlike(ink, remembered(this.backdropColours, backdrop, plainColourOf))) return false;
    if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return false;
    if (clear) return !closest(el, (each) => getComputedStyle(each).backgroundClip.includes("text"));
    const isPage = !backdrop || backdrop === document.body || backdrop === document.documentElement;
    return (isPage || overlap(boxOf(backdrop), box)) && !this.hasPaintBehind(el, box);
  }

  /**
   * The element itself or its nearest ancestor that has a background.
   * @type {(el: Element | null, style?: CSSStyleDeclaration) => Element | null}
   */
  backdropOf(el, style) {
    if (!el) return null;
    let backdrop = this.backdrops.get(el);
    if (backdrop === undefined) {
      backdrop = hasBackground(style ?? getComputedStyle(el)) ? el : this.backdropOf(parentOf(el));
      this.backdrops.set(el, backdrop);
    }
    return backdrop;
  }

  /**
   * Whether something other than an ancestor's background may lie behind text, such as the picture of a banner.
   * @type {(el: Element, box: DOMRect) => boolean}
   */
  hasPaintBehind(el, box) {
    /** @type {(each: Element) => boolean} */
    const decorated = (each) =>
      /inset|difference/.test(getComputedStyle(each).boxShadow + getComputedStyle(each).mixBlendMode) ||
      ["::before", "::after"].some((pseudo) => {
        const style = getComputedStyle(each, pseudo);
        return style.content !== "none" && hasBackground(style);
      });
    if (closest(el, decorated)) return true;
    this.painters ??= everywhere("*")
      .filter((each) => matches(each, "img,video,canvas,svg,iframe,object") || hasBackground(getComputedStyle(each)))
      .map((each) => ({ el: each, box: boxOf(each) }));
    return this.painters.some((painter) => overlap(painter.box, box) && !isWithin(el, painter.el));
  }
}

const WHITE = "rgb(255, 255, 255)";

/**
 * The plain colour of a backdrop, or "" if that cannot be told.
 * @param {Element | null} backdrop
 */
function plainColourOf(backdrop) {
  if (!backdrop) {
    return window === top && !getComputedStyle(document.documentElement).colorScheme.includes("dark") ? WHITE : "";
  }
  const style = getComputedStyle(backdrop);
  return style.backgroundImage === "none" && alphaOf(style.backgroundColor) === 1 ? style.backgroundColor : "";
}

/** A page has few colours, and much text in each. @type {Map<string, {alpha: number, numbers: number[]}>} */
const parsedColours = new Map();

/** @param {string} colour */
function parseColour(colour) {
  const alpha = Number(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);
  return { alpha, numbers: colour.match(/[\d.]+/g)?.map(Number) ?? [] };
}

/** @type {(colour: string) => number} */
const alphaOf = (colour) => remembered(parsedColours, colour, parseColour).alpha;

/** @type {(style: CSSStyleDeclaration) => boolean} */
const hasBackground = (style) => alphaOf(style.backgroundColor) > 0 || style.backgroundImage !== "none";

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * Whether the eye cannot tell two computed colours apart.
 * @type {(a: string, b: string) => boolean}
 */
function isAlike(a, b) {
  if (a === b || !a.startsWith("rgb") || !b.startsWith("rgb")) return a === b;
  const ours = remembered(parsedColours, a, parseColour).numbers;
  const theirs = remembered(parsedColours, b, parseColour).numbers;
  return [0, 1, 2].every((i) => Math.abs(ours[i] - theirs[i]) <= 8);
}
