// Chromium does not paint a native select's list into the page, so it is kept shut and its options are reported instead.

/** @type {HTMLSelectElement | undefined} */
let openSelect;

/** @param {Event} event */
function offerChoices(event) {
  const byKey = event instanceof KeyboardEvent;
  if (!event.isTrusted || (byKey ? event.key !== " " && !(event.altKey && event.key.startsWith("Arrow")) : /** @type {MouseEvent} */ (event).button)) return;
  const el = event instanceof MouseEvent ? hitAt({ x: event.clientX, y: event.clientY }) : focused();
  if (!(el instanceof HTMLSelectElement) || el.multiple || el.size > 1 || el.disabled) return;
  event.preventDefault();
  el.focus();
  openSelect = el;
  const choices = [...el.options].map((option) => ({ label: field(option.label), selected: option.selected, disabled: option.matches(":disabled") }));
  notify({ kind: "choices", choices });
}

/** @param {number} index */
function choose(index) {
  const option = openSelect?.options[index];
  if (openSelect && option && !option.matches(":disabled")) selectOptions(openSelect, [option]);
  openSelect = undefined;
}
