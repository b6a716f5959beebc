// From an action to its plan: the element, the effects, and the gesture that brings them about.

/**
 * The Go type of the same name. Kind may also be one of the steps "submit", "open", "option", "drop",
 * "retype" and "close_editor".
 * @typedef {object} Action
 * @property {string} Kind
 * @property {string} [Ref]
 * @property {{X: number, Y: number}} [At]
 * @property {string} [Part]
 * @property {string} [Button]
 * @property {string[]} [Modifiers]
 * @property {string} [Mode]
 * @property {number} [Nth]
 * @property {string} [Key]
 * @property {string} [Text]
 * @property {string[]} [Values]
 * @property {boolean} [Submit]
 * @property {boolean} [Secret]
 * @property {boolean} [Exact]
 * @property {boolean} [Describe]
 * @property {boolean} [Quiet]
 * @property {number} [DeltaX]
 * @property {number} [DeltaY]
 */

/** @typedef {Way & {impacts: Impact[]}} Plan */

/**
 * The element that an action names.
 * @param {Action} action
 */
function namedBy({ Kind, Ref, At, Part }) {
  if (Kind === "option") return menu.option;
  if (Kind === "close_editor") return cellEdit.editor;
  if (Part) return Part === "search" ? menu.search : cellEdit.editor;
  if (Ref) return elementAt(Ref);
  if (At) return hitAt({ x: At.X, y: At.Y });
  return (Kind !== "select_text" && focused()) || document.documentElement;
}

/**
 * The element that an action falls on.
 * @param {Action} action
 * @returns {Element}
 */
function targetOf(action) {
  const el = namedBy(action);
  if (!el) throw new Fault("invalid", "There is nothing at that place.");
  if (action.Ref && ["type", "fill", "select", "open", "retype", "submit"].includes(action.Kind)) return fieldIn(el);
  return action.Ref && action.Kind === "click" ? coveringControl(el) ?? el : el;
}

/**
 * The link or button that a tab or an item holds under its own name, and that does its work.
 * @param {Element} el
 */
function coveringControl(el) {
  if (!matches(el, "[role=tab],[role^=menuitem],[role=option],[role=treeitem],[role=button]")) return undefined;
  const inner = [...el.querySelectorAll("a[href],button,[role]")].filter((each) => roleOf(each) && isShown(each));
  const same = inner.filter((each) => nameOf(each, roleOf(each)) === nameOf(el, roleOf(el)));
  return same.length === 1 ? same[0] : undefined;
}

/**
 * Keys for a page that takes them with no field, as a game or a grid on a canvas does.
 * @type {(el: Element, text: string) => Way}
 */
function wayToPressKeys(el, text) {
  if ((roleOf(el) && !editsAsCell(el)) || el === document.body || el === document.documentElement) {
    throw new Fault("invalid", "No field has the focus. Give the ref of one, or click it first.");
  }
  if (/[\r\n\t]/.test(text)) throw new Fault("invalid", "Press Enter and Tab here with computer_key.");
  return { by: "keys", text };
}

/**
 * A field that is set by a click may also be a submit button.
 * @type {(el: Element) => Impact[]}
 */
const submitsOnClick = (el) => [activation(el)].filter((impact) => impact.submits);

/**
 * @param {Element} el
 * @param {Action} action
 * @returns {Plan}
 */
function planOf(el, action) {
  const { Kind: kind } = action;
  const held = action.Modifiers?.join("+");
  const passive = ["hover", "scroll", "screenshot", "select_text", "close_editor"].includes(kind);
  if (action.Ref && !passive && isDisabled(el)) {
    throw new Fault("invalid", `${describe(el)} is disabled.`);
  }
  switch (kind) {
    case "click": {
      const address = embeddedPDF(el);
      const commit = () => Object.assign(document.createElement("a"), { href: address, download: "" }).click();
      const impacts = clickImpacts(el, action.Button).map((impact) => ({ ...impact, key: held }));
      return { impacts, by: address ? "script" : "click", commit };
    }
    case "type": case "fill": case "select": {
      const values = kind === "type" ? [action.Text ?? ""] : (action.Values ?? []);
      const unaimed = !action.Ref && !action.Part && !isSettable(el);
      const way = unaimed ? wayToPressKeys(el, values[0]) : wayToSet(el, kind, values, action);
      if (way.by === "cell") return { ...way, impacts: [{ intent: "type", el }, activation(el)] };
      const clicks = ["click", "menu", "search"].includes(way.by) ? submitsOnClick(el) : [];
      return { ...way, impacts: [{ intent: "type", el }, ...clicks, ...(action.Submit ? [submission(el)] : [])] };
    }
    case "retype":
      return { impacts: [{ intent: "type", el }], by: "keys", check: lastGesture?.plan.check };
    case "close_editor":
      return planToCloseEditor();
    case "select_text":
      return { ...wayToSelectText(el, action), impacts: [{ intent: "read", el }] };
    case "submit": {
      // Enter only breaks the line in a textarea, so there the button is pressed instead.
      const impact = submission(el);
      const commit = () => (impact.el instanceof HTMLElement && impact.el !== el ? impact.el.click() : HTMLFormElement.prototype.requestSubmit.call(formOf(el)));
      return { impacts: [impact], by: impact.submits && el instanceof HTMLTextAreaElement ? "script" : "key", commit };
    }
    case "key":
      return { impacts: keyImpacts(el, action.Key ?? ""), by: "key" };
    case "open":
      return { impacts: [{ intent: "type", el }, ...submitsOnClick(el)], by: "click" };
    case "option": {
      const list = menu.owner ?? el;
      if (activation(el).submits) throw new Fault("failed", `${describe(el)} submits a form: click it instead.`);
      return { impacts: [activation(el)], by: "click", check: () => (showsChoice(list) ? "" : didNotStick(list)) };
    }
    case "upload":
      if (el instanceof HTMLInputElement && isFileInput(el)) {
        if (!el.multiple && (action.Values?.length ?? 0) > 1) throw new Fault("invalid", `${describe(el)} takes only one file.`);
        return { impacts: [{ intent: "upload", el }], by: "files" };
      }
      return { impacts: [{ intent: "upload", el }, activation(el)], by: "click" };
    case "drag":
      return { impacts: [activation(el, held)], by: "drag" };
    case "drop":
      return { impacts: [takesText(el) ? { intent: "type", el } : activation(el)], by: "drop" };
    default:
      return { impacts: [{ intent: "read", el }], by: kind };
  }
}

/**
 * If a point or the focus lies in a child frame, the question is one for that frame.
 * @param {Element} el
 * @param {Action} action
 */
function handOver(el, { Ref, At }) {
  if (Ref || !(frameIDs.has(el) || matches(el, "iframe,frame"))) return undefined;
  const frame = frameIDs.get(el);
  if (!frame) throw new Fault("stale", "The frame there is still loading. Try again.");
  const { x, y, scale } = frameBox(frame);
  return { frame, point: At && { x: (At.X - x) / scale, y: (At.Y - y) / scale } };
}

/**
 * Describes the control that an action falls on, so that it can be found again.
 * @type {(el: Element, action: Action) => object | undefined}
 */
function sightingOf(el, action) {
  if (action.Ref) return sight(elementAt(action.Ref), lastListed);
  const { width, height } = boxOf(el);
  if (action.At && matches(el, "canvas,svg,img,video") && Math.min(width, height) >= 100 && !roleOf(subjectOf(el))) {
    return { surface: true };
  }
  return sight(subjectOf(el));
}

/**
 * Says what an action would do. A disabled button gets a moment, since pages often check an entry after a pause.
 * @param {Action} action
 */
async function inspect(action) {
  const deadline = performance.now() + LIMITS.cover;
  let el = targetOf(action);
  while (action.Kind === "click" && action.Ref && isDisabled(el) && performance.now() < deadline) {
    await pause(50);
    el = targetOf(action);
  }
  return handOver(el, action) ?? inspectionOf(el, action);
}

/**
 * @param {Element} el
 * @param {Action} action
 */
function inspectionOf(el, action, plan = planOf(el, action)) {
  const submitter = submitterOf(plan);
  const typed = action.Kind === "type" ? { el, value: action.Secret ? MASK : (action.Text ?? "") } : undefined;
  const sighting = action.Describe ? sightingOf(el, action) : undefined;
  const sends = submitter && sendsOf(submitter, typed);
  return { origin, by: plan.by, enters: needsNoInput(plan), sends, sighting, ...judgedFacts(el, plan) };
}

/** @type {(plan: Plan) => Element | undefined} */
const submitterOf = ({ impacts }) => impacts.find((impact) => impact.submits)?.el;

/** @type {(plan: Plan) => boolean} */
const needsNoInput = ({ by }) => by === "script" || by === "insert";

/**
 * What rules are told of a plan, and a fingerprint of it all.
 * @param {Element} el
 * @param {Plan} plan
 */
function judgedFacts(el, plan) {
  const submitter = submitterOf(plan);
  const inputs = submitter || plan.impacts[0].intent === "type" ? inputsAround(submitter ?? el, el) : undefined;
  const facts = { effects: plan.impacts.map(effectOf), inputs, surroundings: evidenceOf(plan.impacts) };
  return { ...facts, fingerprint: JSON.stringify([location.href, facts]) };
}

/**
 * Prepares, commits and settles an action in one call. It declines if the plan has changed, or if it is too late.
 * @param {{action: Action, fingerprint: string, until: number, refs: {first: number, known: number} | null}} entry
 */
async function enter({ action, fingerprint, until, refs }) {
  const declined = { declined: true };
  const hadFocus = focused();
  try {
    const el = targetOf(action);
    const plan = planOf(el, action);
    const facts = judgedFacts(el, plan);
    if (Date.now() > until || !needsNoInput(plan) || facts.fingerprint !== fingerprint) return declined;
    prepareOn(el, action, plan, facts.effects);
  } catch (error) {
    if (error instanceof Fault) return declined;
    throw error;
  }
  const gesture = guarded;
  // The page answers the focus before it gets the text.
  if (focused() !== hadFocus) await pause(0);
  if (guarded !== gesture) return declined;
  if (Date.now() > until) {
    release();
    return declined;
  }
  notify({ kind: "entering" });
  // As when commit is a call of its own, its failure shows in the check that settle makes.
  await call("commit", null).catch(() => {});
  return settle(refs);
}

/**
 * Gets an element ready for its gesture, by scrolling and focusing, and guards it until `settle`.
 * What covers it may be on its way out, as the backdrop of a dialog that has just closed, so that gets a moment.
 * @param {Action} action
 */
async function prepare(action) {
  const deadline = performance.now() + LIMITS.cover;
  for (;;) {
    try {
      const el = targetOf(action);
      const child = handOver(el, action);
      if (child) return child;
      const plan = planOf(el, action);
      const { effects, fingerprint } = judgedFacts(el, plan);
      return { ...prepareOn(el, action, plan, effects), fingerprint };
    } catch (fault) {
      if (!(fault instanceof Covered) || performance.now() > deadline) throw fault;
    }
    await pause(50);
  }
}

/**
 * What effects do, whatever their element is called.
 * @type {(effects: Effect[]) => string}
 */
const essenceOf = (effects) =>
  JSON.stringify(effects.map(({ element, ...rest }) => [rest, element.type, element.href, element.autocomplete,
    element.role === "generic" ? "button" : element.role]));

/**
 * @param {Element} el
 * @param {Action} action
 */
function prepareOn(el, action, plan = planOf(el, action), effects = plan.impacts.map(effectOf)) {
  beginAction();

  /** @type {Point | undefined} */
  let point = action.At && { x: action.At.X, y: action.At.Y };
  if (["click", "hover", "drag", "cell"].includes(plan.by)) point ??= reach(el);
  if (["keys", "insert", "work"].includes(plan.by) || (plan.by === "key" && action.Ref)) takeFocus(el);
  if (plan.by === "script" && el instanceof HTMLElement) el.focus();
  if (!point && (plan.by === "drop" || plan.by === "screenshot")) {
    if (!pointsOn(el).some((each) => isWithin(hitAt(each), el))) scrollToward(el, "center");
    [point] = pointsOn(el);
  }
  if (action.Secret) secretFields.add(el);
  plan.begin?.();

  // Focus may restyle or relabel an element, but what it does must stay as it was judged.
  const unchanged = () => el.isConnected && essenceOf(planOf(el, action).impacts.map(effectOf)) === essenceOf(effects);
  const submits = plan.impacts.some((impact) => impact.submits);
  const aim = point && plan.by === "click" ? aimAt(el, point) : undefined;
  guarded = lastGesture = { el, action, plan, effects, unchanged, submits, aim };
  const handlers = "[onmouseover],[onmouseenter],[onpointerover],[onpointerenter]";
  const watched = !!aim && isHeard(el, heard.hearsHover, handlers);
  return { origin, effects, by: plan.by, text: plan.text, point, watched, box: plainBox(boxOf(el)) };
}
