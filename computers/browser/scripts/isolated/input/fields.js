// Setting fields of every kind, and checking that a value stuck.

/**
 * The items that a wanted text names: exactly, or else whatever the case, or else as the only one that contains it.
 * @template T
 * @param {T[]} items
 * @param {string} wanted
 * @param {(item: T) => string[]} names
 * @param {boolean} [whole] whether a part of a name is not enough
 */
function pick(items, wanted, names, whole) {
  const exact = tidy(wanted);
  const lower = exact.toLowerCase();
  const partial = items.filter((item) => lower && names(item)[0].toLowerCase().includes(lower));
  return (
    items.find((item) => names(item)[0] === exact) ??
    items.find((item) => names(item).includes(exact)) ??
    items.find((item) => names(item).some((name) => name.toLowerCase() === lower)) ??
    (partial.length === 1 && !whole ? partial[0] : undefined)
  );
}

/** The most options that an error names. */
const LISTED_OPTIONS = 60;

/** @type {(el: Element, wanted: string, labels: string[]) => string} */
function noSuchOption(el, wanted, labels) {
  const missing = `${describe(el)} has no single option "${wanted}".`;
  if (!labels.length) return `${missing} It shows none.`;
  if (labels.length <= LISTED_OPTIONS) return `${missing} Its options are: ${labels.join(" | ")}`;
  const first = labels.slice(0, LISTED_OPTIONS).join(" | ");
  const how = el instanceof HTMLSelectElement ? `computer_read with ref ${refOf(el)}` : "computer_read";
  return `${missing} It has ${labels.length} options, which ${how} lists. The first are: ${first}`;
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 * @param {boolean} [exact]
 */
function optionsNamed(select, values, exact) {
  if (values.length !== 1 && !select.multiple) throw new Fault("invalid", `${describe(select)} takes exactly one value.`);
  const open = [...select.options].filter((option) => !option.matches(":disabled"));
  return values.map((value) => {
    const option = pick(open, value, (each) => [tidy(each.label), each.value], exact);
    if (!option) throw new Fault("invalid", noSuchOption(select, value, open.map((each) => tidy(each.label))));
    return option;
  });
}

/** @param {Element} el */
function announceChange(el) {
  emit(el, new Event("input", { bubbles: true, composed: true }));
  emit(el, new Event("change", { bubbles: true }));
}

/**
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 */
function selectOptions(select, options) {
  select.selectedIndex = -1;
  for (const option of options) option.selected = true;
  announceChange(select);
}

/**
 * Gives an element the focus, and makes sure that the page left it there.
 * @param {Element} el
 */
function takeFocus(el) {
  if (el instanceof HTMLElement || el instanceof SVGElement) el.focus();
  const holder = focused();
  if (holder === el) return;
  const modal = everywhere(":modal,[aria-modal=true]").findLast(isShown);
  if (modal && !isWithin(el, modal)) throw covered(describe(el), el, modal);
  const instead = holder && roleOf(holder) ? ` The focus is on ${describe(holder)}.` : "";
  throw new Fault("invalid", `${describe(el)} does not take the keyboard, so nothing was done.${instead}`);
}

/**
 * How a gesture is made.
 * @typedef {object} Way
 * @property {string} by the gesture that the browser makes, or "script", "insert", "work" or "select" if commit does
 * @property {string} [text] what the browser types, or the key that it presses
 * @property {() => void} [begin] runs once the element is ready
 * @property {() => unknown} [commit]
 * @property {() => string | Promise<string>} [check] says how the result differs from what was asked
 * @property {() => boolean} [retype] whether, after a failed check, the browser's own keys are worth a try
 */

/** @type {(el: Element) => string} */
const didNotStick = (el) => {
  const role = roleOf(el);
  const now = CHECKABLE.has(role) ? statesOf(el, role) : `"${field(valueOf(el, role))}"`;
  return `The value did not stick: ${describe(el)} is now ${now}.`;
};

/**
 * Decides how to give a field its values, or says why that cannot be done.
 * @param {Element} el
 * @param {string} kind "type", "fill" or "select"
 * @param {string[]} values
 * @param {Action} action
 * @returns {Way}
 */
function wayToSet(el, kind, values, action) {
  const role = roleOf(el);
  const [value = ""] = values;
  /** @type {(holds: () => boolean) => () => string} */
  const expect = (holds) => () => (!el.isConnected || holds() ? "" : didNotStick(el));

  if (el instanceof HTMLSelectElement) {
    const options = optionsNamed(el, values, action.Exact);
    const state = (/** @type {Iterable<HTMLOptionElement>} */ chosen) => String([...new Set(chosen)].map((option) => option.value).sort());
    return { by: "script", commit: () => selectOptions(el, options), check: expect(() => state(el.selectedOptions) === state(options)) };
  }
  if (CHECKABLE.has(role) && kind !== "type") {
    const wanted = /^(true|on|yes|checked|1)$/i.test(value) || tidy(value).toLowerCase() === nameOf(el, role).toLowerCase();
    if (!wanted && !/^(false|off|no|unchecked|0|)$/i.test(value)) throw new Fault("invalid", `${describe(el)} takes "true" or "false".`);
    if (!wanted && isChecked(el) && role.endsWith("radio")) throw new Fault("invalid", `${describe(el)} is cleared by choosing another in its group.`);
    return { by: isChecked(el) === wanted ? "nothing" : "click", check: expect(() => isChecked(el) === wanted) };
  }
  const writable = takesText(el) && attr(el, "readonly") === null;
  if ((role === "combobox" || role === "listbox") && !matches(el, "input[list]") && (!writable || (kind !== "type" && value))) {
    return { by: writable ? "search" : "menu" };
  }
  if (role === "slider" && attr(el, "readonly") === null) return wayToSlide(el, value.trim());
  if (el instanceof HTMLInputElement && el.type in VALUE_FORMATS && !el.readOnly) {
    return wayToSetValue(el, value.trim(), expect);
  }
  if (editsAsCell(el)) return wayToEditCell(el, value, action);
  if (!writable || (kind === "select" && role !== "combobox")) {
    const why = isFileInput(el) ? "takes files: use computer_upload" : takesText(el) && !writable ? "is read-only" : kind === "select" ? "has no options" : "takes no text";
    throw new Fault("invalid", `${describe(el)} ${why}.`);
  }
  const way = isTextField(el) && !catchesKeys(el) ? wayToEnter(el, value, action) : wayToEdit(el, value, action);
  return action.Part === "search" ? { ...way, check: undefined } : way;
}

/**
 * @param {HTMLInputElement} el a date, a colour or the like
 * @param {string} value
 * @param {(holds: () => boolean) => () => string} expect
 * @returns {Way}
 */
function wayToSetValue(el, value, expect) {
  const trial = Object.assign(document.createElement("input"), { type: el.type, value });
  const fits = el.type === "color" ? trial.value === value.toLowerCase() : !value || trial.value;
  if (!fits) throw new Fault("invalid", `${describe(el)} takes a value like ${VALUE_FORMATS[el.type]}.`);
  const commit = () => {
    el.value = value;
    announceChange(el);
  };
  return { by: "script", commit, check: expect(() => el.value === trial.value) };
}
