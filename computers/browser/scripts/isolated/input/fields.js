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
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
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
 * How a field is set. `by` is the gesture that the browser makes; `commit` is the work if script does it instead.
 * @typedef {{by: string, text?: string, commit?: () => void, check?: () => string}} Way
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
function wayToSet(el, kind, values, { Secret: secret, Exact: exact }) {
  const role = roleOf(el);
  const [value = ""] = values;
  /** @type {(holds: () => boolean) => () => string} */
  const expect = (holds) => () => (!el.isConnected || holds() ? "" : didNotStick(el));

  if (el instanceof HTMLSelectElement) {
    const options = optionsNamed(el, values, exact);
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
  if (el instanceof HTMLInputElement && el.type in VALUE_FORMATS && !el.readOnly) return wayToSetValue(el, value.trim(), expect);
  if (role === "slider" && value.trim() && Number.isFinite(Number(value))) {
    return { by: "arrows", check: expect(() => Number(attr(el, "aria-valuenow")) === Number(value)) };
  }
  if (!writable || (kind === "select" && role !== "combobox")) {
    const why = isFileInput(el) ? "takes files: use computer_upload" : takesText(el) && !writable ? "is read-only" : kind === "select" ? "has no options" : "takes no text";
    throw new Fault("invalid", `${describe(el)} ${why}.`);
  }
  // A line break in a one-line field would submit its form.
  const text = el instanceof HTMLInputElement ? value.replace(/[\r\n]+$/, "").replace(/[\r\n]+/g, " ") : value;
  const boxes = boxesFrom(el, [...text].length);
  const comparable = el instanceof HTMLTextAreaElement ? (/** @type {string} */ each) => each.replace(/\r\n?/g, "\n").trim() : tidy;
  const check = expect(() => comparable(boxes.map(textIn).join("")) === comparable(text));
  if (!secret && text.split("\n").length > TYPED_LINES) return { by: "insert", commit: () => pasteInto(el, text), check };
  // The browser's own input is slower, and goes wherever the focus is by then, which may be another site's frame. Only rich editors need it.
  if (text && (secret || isTextField(el))) return { by: "insert", commit: () => insertInto(boxes, text, secret), check };
  return { by: "text", text, check };
}

/**
 * @param {HTMLInputElement} el a date, a range or the like
 * @param {string} value
 * @param {(holds: () => boolean) => () => string} expect
 * @returns {Way}
 */
function wayToSetValue(el, value, expect) {
  const trial = Object.assign(document.createElement("input"), { type: el.type, value });
  const fits = el.type === "range" ? value && Number.isFinite(Number(value)) : el.type === "color" ? trial.value === value.toLowerCase() : !value || trial.value;
  if (!fits) throw new Fault("invalid", `${describe(el)} takes a value like ${VALUE_FORMATS[el.type]}.`);
  const commit = () => {
    el.value = value;
    announceChange(el);
  };
  return { by: "script", commit, check: expect(() => (el.type === "range" ? el.valueAsNumber === Number(value) : el.value === trial.value)) };
}

/**
 * The options that an ARIA combobox or listbox now shows.
 * @param {Element} el
 */
function shownOptions(el) {
  const all = everywhere("[role=option],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],[role=treeitem]").filter(isShown);
  const lists = [el, ...referenced(el, "aria-controls"), ...referenced(el, "aria-owns")];
  const own = all.filter((option) => lists.some((list) => isWithin(option, list)));
  // With no list named, the options are those that opening it brought up.
  return own.length || lists.length > 1 || roleOf(el) === "listbox" ? own : all.filter((option) => !menu.before.has(option));
}

/** An ARIA list that is being chosen from, over several calls. @type {{before: Set<Element>, option?: Element, label: string}} */
const menu = { before: new Set(), label: "" };

/** @type {(option: Element) => boolean} */
const isChosen = (option) => attr(option, "aria-checked") === "true" || attr(option, "aria-selected") === "true";

/**
 * Looks for an option among those shown, and remembers it.
 * @param {{ref: string, value: string, fresh: boolean, exact: boolean}} wanted fresh is set before the list has been opened
 */
function findOption({ ref, value, fresh, exact }) {
  const el = elementAt(ref);
  if (fresh) menu.before = new Set(attr(el, "aria-expanded") === "true" ? [] : everywhere("[role]").filter(isShown));
  const options = shownOptions(el).filter((option) => !isDisabled(option));
  const label = (/** @type {Element} */ option) => nameOf(option, "option");
  const option = pick(options, value, (each) => [label(each), attr(each, "data-value") ?? attr(each, "value") ?? label(each)], exact);
  Object.assign(menu, { option, label: option ? label(option) : "" });
  const many = !!option && !!closest(option, (each) => attr(each, "aria-multiselectable") === "true");
  return {
    open: options.length > 0 || attr(el, "aria-expanded") === "true",
    found: !!option,
    chosen: many && isChosen(option),
    missing: noSuchOption(el, value, options.map(label)),
  };
}

/**
 * Whether a list shows the option that was picked as its choice: in itself, or beside its text field.
 * @param {Element} el
 */
function showsChoice(el) {
  if (!el.isConnected || (menu.option?.isConnected && isChosen(menu.option))) return true;
  if (roleOf(el) === "listbox") return false;
  const label = menu.label.toLowerCase();
  const value = tidy(valueOf(el, "combobox")).toLowerCase();
  if (value) return value.includes(label) || label.includes(value);
  const around = [parentOf(el), parentOf(parentOf(el) ?? el)];
  return around.some((each) => each && !isWithin(menu.option ?? null, each) && tidy(textIn(each)).toLowerCase().includes(label));
}
