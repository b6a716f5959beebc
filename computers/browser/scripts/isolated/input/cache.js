// The inspections of likely next actions, sent ahead so that judging one takes no trip into the page.

/** How long a page rests first and how long it is inspected, in ms; the most controls, and options of each. */
const CACHE = { rest: 15, budget: 5, plans: 30, options: 50 };

let plansCached = false;
let cacheTimer = 0;
const cacheChanges = new MutationObserver(dropCachedPlans);

/** Takes back what was sent, since the page has changed or is about to. */
function dropCachedPlans() {
  if (!plansCached) return;
  plansCached = false;
  cacheChanges.disconnect();
  notify({ kind: "plans", plans: [] });
}

/**
 * The usual actions on a plain control: those that all have the same facts, and none of which can be invalid.
 * @param {Element} el
 * @returns {{kinds: string[], values?: string[]} | undefined}
 */
function usualActions(el) {
  const role = roleOf(el);
  if (el instanceof HTMLSelectElement) {
    const labels = [...el.options].filter((option) => !option.matches(":disabled")).map((option) => tidy(option.label));
    return { kinds: ["fill", "select"], values: labels.slice(0, CACHE.options) };
  }
  if (role === "checkbox") return { kinds: ["fill"], values: [String(!isChecked(el))] };
  if (role === "button") return { kinds: ["click"] };
  const takesAnyText = isTextField(el) && /^(textbox|searchbox)$/.test(role) && !(el.type in VALUE_FORMATS);
  return takesAnyText && !catchesKeys(el) ? { kinds: ["fill", "type"] } : undefined;
}

/**
 * What a form sends is shown to whoever approves it, so a submission is always inspected afresh.
 * @param {Element} el
 * @param {boolean} [describe]
 */
function planToCache(el, describe) {
  const usual = usualActions(el);
  if (!usual) return undefined;
  const action = { Kind: usual.kinds[0], Ref: refOf(el), Values: usual.values?.slice(0, 1), Describe: describe };
  try {
    if (targetOf(action) !== el) return undefined;
    const plan = planOf(el, action);
    if (submitterOf(plan)) return undefined;
    return { ...usual, url: location.href, ref: action.Ref, plan: inspectionOf(el, action, plan) };
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

/**
 * @param {Element[]} controls the likeliest first
 * @param {boolean} [describe]
 */
function cachePlans(controls, describe) {
  const until = performance.now() + CACHE.budget;
  const plans = [];
  for (const el of controls) {
    const plan = planToCache(el, describe);
    if (plan) plans.push(plan);
    if (plans.length === CACHE.plans || performance.now() > until) break;
  }
  if (!plans.length) return;
  plansCached = true;
  observeEverywhere(cacheChanges);
  notify({ kind: "plans", plans });
}

/** Inspects the fields and then the buttons of a page that was just read, while the model thinks. */
function cachePlansAtRest() {
  clearTimeout(cacheTimer);
  cacheTimer = setTimeout(() => {
    if (!lastListed || plansCached) return;
    rootIndexes.clear();
    const fields = lastListed.filter(({ role }) => role !== "button" && role !== "link");
    const buttons = lastListed.filter(({ role }) => role === "button");
    cachePlans([...fields, ...buttons].map(({ el }) => el), true);
  }, CACHE.rest);
}

/**
 * Inspects the field after one that was filled, if more steps are to come.
 * @param {Guarded} gesture
 */
function cacheNextField({ el, action }) {
  const number = refNumbers.get(el);
  if (action.Kind !== "fill" || !action.Quiet || number === undefined) return;
  const following = Array.from({ length: CACHE.plans }, (_, i) => refElements.get(number + 1 + i)?.deref());
  const next = following.find((each) => each && !["", "button", "link"].includes(roleOf(each)));
  if (next) cachePlans([next], action.Describe);
}
