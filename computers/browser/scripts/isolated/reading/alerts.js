// Messages that a page shows in a live region after an action, and may take away before it is read.

const LIVE_REGIONS = "[role=alert],[role=status],[aria-live=assertive],[aria-live=polite]";
/** How long after an action messages are looked for, in ms; how many are kept; the longest that is one. */
const ALERTS = { watch: 15000, kept: 5, length: 1000 };

/** @type {{id: number, el: Element, text: string}[]} */
const alerts = [];
let lastAlertID = 0;
let alertTimer = 0;

/**
 * What a region shows. One that is only for screen readers shows nothing.
 * @param {Element} el
 */
function alertText(el) {
  if (!el.isConnected || (el.textContent ?? "").length > ALERTS.length || !isShown(el)) return "";
  const { width, height, right } = boxOf(el);
  return width > 1 && height !== 1 && right > 0 ? tidy(textIn(el)) : "";
}

const alertChanges = new MutationObserver((changes) => {
  /** @type {Set<Element | null | undefined>} */
  const regions = new Set();
  for (const { target, addedNodes } of changes.slice(0, 200)) {
    const el = target instanceof Element ? target : target.parentElement;
    regions.add(el && Element.prototype.closest.call(el, LIVE_REGIONS));
    for (const added of addedNodes) {
      if (added instanceof Element) regions.add(matches(added, LIVE_REGIONS) ? added : firstIn(added, LIVE_REGIONS));
    }
  }
  for (const el of regions) {
    const text = el && alertText(el);
    if (!text || alerts.some((each) => each.el === el && each.text === text)) continue;
    alerts.push({ id: ++lastAlertID, el, text });
    if (alerts.length > ALERTS.kept) alerts.shift();
    // The page may be left before it is read again. A message that trails off, as "Loading…" does, is no outcome.
    if (/(\.\.\.|…)$/.test(text)) continue;
    notify({ kind: "alert", alert: { id: lastAlertID, text, url: location.href } });
  }
});

function watchAlerts() {
  alerts.length = 0;
  const attributeFilter = ["class", "style", "hidden"];
  alertChanges.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter });
  clearTimeout(alertTimer);
  alertTimer = setTimeout(() => alertChanges.disconnect(), ALERTS.watch);
}

/** The messages since the last action began, each with whether it has gone. */
const recentAlerts = () => alerts.map(({ id, el, text }) => ({ id, text, gone: !alertText(el).includes(text) }));
