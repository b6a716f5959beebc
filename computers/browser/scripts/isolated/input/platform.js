// Passing on what a page asks of the desktop around the browser.

/** The most characters of a copy, and of a page to print, that are passed on. */
const PLATFORM_LIMITS = { copied: 200_000, print: 20_000_000 };

/** @param {Event} hello from scripts/platform.js */
function connectPlatform(hello) {
  const line = /** @type {SubmitEvent} */ (hello).submitter;
  hello.preventDefault();
  hello.stopImmediatePropagation();
  /** @type {(event: Event) => string} */
  const detailOf = (event) => String(/** @type {CustomEvent} */ (event).detail);
  line?.addEventListener("copied", (event) => reportCopy(detailOf(event)));
  line?.addEventListener("unavailable", (event) =>
    notify({ kind: "unavailable", value: detailOf(event).slice(0, 20) }));
  line?.addEventListener("print", () => {
    findSecrets();
    const page = JSON.stringify({ title: field(document.title), text: shownText(), html: printedPage() });
    notify({ kind: "print", value: page.length > PLATFORM_LIMITS.print ? "" : page });
  });
}

/** @param {string} text */
function reportCopy(text) {
  if (text) notify({ kind: "copied", value: text.slice(0, PLATFORM_LIMITS.copied) });
}

/**
 * Reports what a copy puts on the clipboard. Any listener on its way may change that, and may stop it there.
 * @param {Event} event
 */
function followCopy(event) {
  const el = focused();
  if (!event.isTrusted || !(event instanceof ClipboardEvent) || (el && isSecret(el))) return;
  const selection = String(getSelection());
  /** @type {(heard: Event) => void} */
  const report = (heard) => {
    if (heard !== event) return;
    reportCopy(event.defaultPrevented ? (event.clipboardData?.getData("text/plain") ?? "") : selection);
  };
  for (const target of event.composedPath()) target.addEventListener(event.type, report, { once: true });
}

/**
 * The document as it is at this moment, with nothing left to scripts. Pages often rearrange themselves only
 * for the call that prints, or print from a frame or a popup that they then remove.
 */
function printedPage() {
  const inert = document.implementation.createHTMLDocument();
  /** @type {(sheet: CSSStyleSheet) => Element} */
  const styleOf = (sheet) => {
    const style = inert.createElement("style");
    style.media = sheet.media.mediaText;
    try {
      const base = sheet.href ?? document.baseURI;
      const rules = [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
      style.textContent = rules.replace(/url\("([^"]*)"\)/g, (all, url) => `url("${URL.parse(url, base) ?? url}")`);
    } catch {
      style.textContent = `@import url("${sheet.href}");`; // a sheet from another origin cannot be read
    }
    return style;
  };
  /** @type {(root: Document | ShadowRoot) => Element[]} */
  const stylesOf = (root) =>
    [...root.styleSheets, ...root.adoptedStyleSheets].filter((each) => !each.disabled).map(styleOf);

  /** @type {(from: Node, to: Node) => void} */
  const copyChildren = (from, to) => {
    for (let child = firstChildOf(from); child; child = nextSiblingOf(child)) {
      if (child instanceof Text) to.appendChild(inert.createTextNode(child.data));
      if (child instanceof Element && !matches(child, "script,noscript,style,link,meta,base,iframe,object,embed")) {
        to.appendChild(copyOf(child));
      }
    }
  };
  /** @type {(el: Element) => Element} */
  const copyOf = (el) => {
    const copy = stillCopyOf(el, inert);
    const shadow = shadowOf(el);
    if (shadow) {
      const template = inert.createElement("template");
      template.setAttribute("shadowrootmode", "open");
      template.content.append(...stylesOf(shadow));
      copyChildren(shadow, template.content);
      copy.appendChild(template);
    }
    if (!(el instanceof HTMLTextAreaElement)) copyChildren(el, copy);
    return copy;
  };
  const page = copyOf(document.documentElement);
  const base = Object.assign(inert.createElement("base"), { href: document.baseURI });
  (firstIn(page, "head") ?? page).append(base, ...stylesOf(document));
  return (document.compatMode === "BackCompat" ? "" : "<!doctype html>") + page.outerHTML;
}

/**
 * An element without its children, with its value or its picture written into it.
 * @type {(el: Element, inert: Document) => Element}
 */
function stillCopyOf(el, inert) {
  let copy = inert.importNode(el);
  if (el instanceof HTMLInputElement) {
    copy.setAttribute("value", isSecret(el) && el.value ? MASK : el.value);
    copy.toggleAttribute("checked", el.checked);
  }
  if (el instanceof HTMLTextAreaElement) copy.textContent = el.value;
  if (el instanceof HTMLOptionElement) copy.toggleAttribute("selected", el.selected);
  const picture = (el instanceof HTMLCanvasElement || el instanceof HTMLImageElement) && pictureOf(el);
  if (!picture) return copy;
  copy = inert.createElement("img");
  for (const { name, value } of el.attributes) {
    if (!/^(srcset|loading|[^a-z].*)$/.test(name)) copy.setAttribute(name, value);
  }
  copy.setAttribute("src", picture);
  return copy;
}

/**
 * What a canvas or an image shows, as an address that needs no request. Empty if it may not be read.
 * @param {HTMLCanvasElement | HTMLImageElement} el
 */
function pictureOf(el) {
  try {
    if (el instanceof HTMLCanvasElement) return el.toDataURL();
    const { naturalWidth: width, naturalHeight: height } = el;
    if (!width || width * height > 1_000_000 || el.currentSrc.startsWith("data:")) return "";
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d")?.drawImage(el, 0, 0);
    return canvas.toDataURL();
  } catch {
    return "";
  }
}
