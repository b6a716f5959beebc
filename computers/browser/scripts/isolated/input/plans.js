// From an action to its plan: the element, the effects, and the gesture that brings them about.

/**
 * The Go type of the same name. Kind may also be one of the steps "submit", "open", "option" and "drop".
 * @typedef {object} Action
 * @property {string} Kind
 * @property {string} [Ref]
 * @property {{X: number, Y: number}} [At]
 * @property {string} [Button]
 * @property {string} [Key]
 * @property {string} [Text]
 * @property {string[]} [Values]
 * @property {boolean} [Submit]
 * @property {boolean} [Secret]
 * @property {boolean} [Exact]
 * @property {boolean} [Describe]
 * @property {number} [DeltaY]
 */

/** @typedef {Way & {impacts: Impact[]}} Plan */

/** @param {Action} action */
function targetOf({ Kind, Ref, At }) {
  const el = Kind === "option" ? menu.option : Ref ? elementAt(Ref) : At ? hitAt({ x: At.X, y: At.Y }) : (focused() ?? document.documentElement);
  if (!el) throw new Fault("invalid", "There is nothing at that place.");
  return el;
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
  if (action.Ref && !["hover", "scroll", "screenshot"].includes(kind) && isDisabled(el)) {
    throw new Fault("invalid", `${describe(el)} is disabled.`);
  }
  switch (kind) {
    case "click": {
      const address = embeddedPDF(el);
      const commit = () => Object.assign(document.createElement("a"), { href: address, download: "" }).click();
      return { impacts: clickImpacts(el, action.Button), by: address ? "script" : "click", commit };
    }
    case "type": case "fill": case "select": {
      const way = wayToSet(el, kind, kind === "type" ? [action.Text ?? ""] : (action.Values ?? []), action);
      const clicks = ["click", "menu", "search"].includes(way.by) ? submitsOnClick(el) : [];
      return { ...way, impacts: [{ intent: "type", el }, ...clicks, ...(action.Submit ? [submission(el)] : [])] };
    }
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
      const list = elementAt(action.Ref ?? "");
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
      return { impacts: [activation(el)], by: "drag" };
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

/** @param {Action} action */
function inspect(action) {
  const el = targetOf(action);
  const child = handOver(el, action);
  if (child) return child;
  const { impacts } = planOf(el, action);
  const submitter = impacts.find((impact) => impact.submits)?.el;
  const typed = action.Kind === "type" ? { el, value: action.Secret ? MASK : (action.Text ?? "") } : undefined;
  const sighting = action.Describe ? sight(action.Ref ? el : subjectOf(el)) : undefined;
  const inputs = submitter || impacts[0].intent === "type" ? inputsAround(submitter ?? el, el) : undefined;
  return { origin, inputs, effects: impacts.map(effectOf), sends: submitter && sendsOf(submitter, typed), sighting };
}

/**
 * Gets an element ready for its gesture, by scrolling and focusing, and guards it until `settle`.
 * @param {Action} action
 */
function prepare(action) {
  const el = targetOf(action);
  const child = handOver(el, action);
  if (child) return child;
  const plan = planOf(el, action);
  const effects = () => planOf(el, action).impacts.map(effectOf);
  const before = plan.impacts.map(effectOf);
  beginAction();

  /** @type {Point | undefined} */
  let point;
  if (["click", "hover", "drag"].includes(plan.by)) point = action.At ? { x: action.At.X, y: action.At.Y } : reach(el);
  if (["text", "insert", "arrows"].includes(plan.by) || (plan.by === "key" && action.Ref)) takeFocus(el);
  if (plan.by === "script" && el instanceof HTMLElement) el.focus();
  if (plan.by === "text") selectAllText(el);
  if (plan.by === "drop" || plan.by === "screenshot") {
    if (!pointsOn(el).some((each) => isWithin(hitAt(each), el))) scrollToward(el, "center");
    [point] = pointsOn(el);
  }
  if (action.Secret) secretFields.add(el);

  // Focus may restyle or relabel an element, but what it does must stay as it was judged.
  const essence = (/** @type {Effect[]} */ all) => JSON.stringify(all.map((effect) => ({ ...effect, element: { ...effect.element, name: "" } })));
  const unchanged = () => el.isConnected && essence(effects()) === essence(before);
  guarded = { el, plan, unchanged, submits: plan.impacts.some((impact) => impact.submits) };
  return { origin, effects: before, by: plan.by, text: plan.text, point, box: plainBox(boxOf(el)) };
}
