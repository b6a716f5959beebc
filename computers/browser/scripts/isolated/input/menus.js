// Choosing from the lists that pages draw themselves: ARIA comboboxes and list boxes.

/**
 * The list that is being chosen from, over several calls: what was shown before it opened, the field that searches it,
 * and the option that was found.
 * @type {{before: Set<Element>, owner?: Element, search?: Element, option?: Element, label: string,
 *   namedBeside?: boolean, madeTags?: () => boolean}}
 */
const menu = { before: new Set(), label: "" };

/**
 * The options that an ARIA combobox or listbox now shows.
 * @param {Element} el
 */
function shownOptions(el) {
  const roles = "[role=option],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],[role=treeitem]";
  const all = everywhere(roles).filter(isShown);
  const lists = [el, ...referenced(el, "aria-controls"), ...referenced(el, "aria-owns")];
  const own = all.filter((option) => lists.some((list) => isWithin(option, list)));
  if (own.length) return own;
  // With no list named, the options are those that opening it brought up.
  const opened = roleOf(el) === "listbox" ? [] : all.filter((option) => !menu.before.has(option));
  if (opened.length) return opened;
  const boxes = everywhere("[role=listbox]").filter((list) => lists.some((each) => isWithin(list, each)));
  return boxes.filter(isShown).flatMap(itemsOf);
}

/**
 * What can be clicked in a list box that does not mark its options.
 * @param {Element} list
 */
function itemsOf(list) {
  /** @type {(each: Element | null) => boolean} */
  const points = (each) => !!each && getComputedStyle(each).cursor === "pointer";
  const items = [...list.querySelectorAll("*")].filter((each) => {
    const clickable = matches(each, "a,li") || (points(each) && !points(parentOf(each)));
    return clickable && isShown(each) && !!tidy(each.textContent);
  });
  return items.filter((item) => !items.some((other) => other !== item && item.contains(other)));
}

/** @type {(option: Element) => boolean} */
const isChosen = (option) => attr(option, "aria-checked") === "true" || attr(option, "aria-selected") === "true";

/**
 * The field that searches an open list: the combobox itself, one inside it, or one that came with the list.
 * @param {Element} el
 */
function searchFieldOf(el) {
  /** @type {(each: Element | null) => each is Element} */
  const searches = (each) => !!each && takesText(each) && attr(each, "readonly") === null && !isSecret(each);
  if (searches(/** @type {Element | null} */ (el))) return el;
  if (roleOf(el) === "listbox") return undefined;
  const fields = everywhere("input,textarea").filter((each) => isShown(each) && searches(each));
  return fields.find((each) => isWithin(each, el)) ?? fields.find((each) => !menu.before.has(each));
}

/**
 * Looks for an option among those shown, and remembers it.
 * @param {{action: Action, value: string, fresh: boolean, whole: boolean}} wanted fresh is set before the list has
 *   been opened, and whole if a part of a name is not enough
 */
function findOption({ action, value, fresh, whole }) {
  const el = fresh || !menu.owner ? targetOf(action) : menu.owner;
  if (fresh) {
    menu.namedBeside = tidy(textIn(parentOf(el) ?? el)).toLowerCase().includes(tidy(value).toLowerCase());
    menu.madeTags = watchForTags(el, value);
    const shown = everywhere("[role],input,textarea").filter(isShown);
    const expanded = attr(el, "aria-expanded") === "true";
    menu.before = new Set(expanded ? shown.filter((each) => takesText(each) && each !== focused()) : shown);
  }
  const options = shownOptions(el).filter((option) => !isDisabled(option));
  const label = (/** @type {Element} */ option) => nameOf(option, "option");
  /** @type {(each: Element) => string[]} */
  const names = (each) => [label(each), attr(each, "data-value") ?? attr(each, "value") ?? label(each)];
  const option = pick(options, value, names, whole);
  Object.assign(menu, { owner: el, search: searchFieldOf(el), option, label: option ? label(option) : "" });
  const many = !!option && !!closest(option, (each) => attr(each, "aria-multiselectable") === "true");
  return {
    open: options.length > 0 || attr(el, "aria-expanded") === "true",
    found: !!option,
    chosen: many && isChosen(option),
    searchable: !!menu.search,
    shown: options.length,
    requests: requestsBegun,
    missing: noSuchOption(el, value, options.map(label)),
  };
}

/** Scrolls the open list past the options that it shows, so that it draws or fetches more. Says whether it moved. */
async function scrollOptions() {
  const last = menu.owner && shownOptions(menu.owner).at(-1);
  /** @type {(each: Element) => boolean} */
  const scrolls = (each) => each.scrollHeight > each.clientHeight + 1 && getComputedStyle(each).overflowY !== "visible";
  const pane = last && closest(parentOf(last), scrolls);
  if (!last || !pane || (menu.owner !== pane && menu.owner && isWithin(menu.owner, pane))) return false;
  beginAction();
  const from = pane.scrollTop;
  pane.scrollBy({ top: boxOf(last).top - boxOf(pane).top, behavior: "instant" });
  await painted();
  return pane.scrollTop > from;
}

/** Leaves a combobox, and says what became of the text that was typed: it is "kept", made into "tags", or lost. */
async function leaveSearch() {
  const { search } = menu;
  if (!(search instanceof HTMLElement)) return "";
  const typed = textIn(search);
  beginAction();
  search.blur();
  await workDone(LIMITS.animation);
  if (typed && textIn(search) === typed && checkVisibility(search, { opacityProperty: true })) return "kept";
  return !textIn(search) && !shownOptions(search).length && menu.madeTags?.() ? "tags" : "";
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
  if (value && (value.includes(label) || label.includes(value))) return true;
  if (value && takesText(el)) return false;
  const around = [parentOf(el), parentOf(parentOf(el) ?? el)];
  /** @type {(each: Element | null) => boolean} */
  const names = (each) => {
    const listsIt = !!each && !!menu.option && isWithin(menu.option, each) && isShown(menu.option);
    return !!each && !listsIt && tidy(textIn(each)).toLowerCase().includes(label);
  };
  // Some keep a caption, and show the choice beside it.
  return value ? names(el) || (!menu.namedBeside && names(parentOf(el))) : around.some(names);
}
