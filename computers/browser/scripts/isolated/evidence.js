// What lies around a control, as evidence of what using it would do. Nothing here changes the page.

const DIALOGS = "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]";
const DIALOG_CLASSES = /(^|[\s_-])(modal|dialog|popconfirm|swal2-popup)($|\s|[_-]+(content|dialog|box|container)\b)/i;

/**
 * The names that a control and its pictures go by in markup: classes, sprites, files and ligatures.
 * @param {Element} el
 */
function iconOf(el) {
  const pictures = [...el.querySelectorAll("svg,use,i,img,[class*=icon]")].slice(0, 6);
  const names = [el, ...pictures].flatMap((each) => {
    const file = attr(each, "src") ?? attr(each, "href") ?? attr(each, "xlink:href") ?? "";
    const isPicture = each !== el && !file.startsWith("data:");
    const classes = (attr(each, "class") ?? "").split(/\s+/);
    return [
      // The classes of a control with a label say how it looks, and not what it does.
      ...classes.filter((name) => each !== el || /icon|^(fa|bi|mdi)-/.test(name) || !el.textContent?.trim()),
      attr(each, "data-icon"),
      attr(each, "data-lucide"),
      isPicture && file.replace(/\?.*/, "").split(/[/#]/).pop(),
      each !== el && /material|symbols/.test(classes.join()) && each.textContent,
    ];
  });
  return tidy(names.filter(Boolean).join(" ")).slice(0, 300);
}

/**
 * The text of the dialog that a control is in, a line for each block, without its buttons.
 * @param {Element} el
 */
function dialogAround(el) {
  /** @type {(each: Element) => boolean} */
  const isDialog = (each) => each !== document.body && DIALOG_CLASSES.test(attr(each, "class") ?? "");
  const dialog = closest(parentOf(el), (each) => matches(each, DIALOGS)) ?? closest(parentOf(el), isDialog);
  if (!(dialog instanceof HTMLElement)) return "";
  const lines = [attr(dialog, "aria-label") ?? "", ...dialog.innerText.slice(0, 2000).split("\n")].map(tidy);
  const buttons = [...dialog.querySelectorAll("button,[role=button]")].slice(0, 20)
    .map((each) => tidy(each.textContent));
  /** @type {(text: string) => boolean} */
  const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);
  /** @type {(line: string) => boolean} */
  const onlyButtons = (line) => !hasWords(buttons.reduce((rest, name) => rest.replace(name, ""), line));
  // The first line stays, since a title often repeats the button that confirms.
  const [title, ...others] = lines.filter(hasWords);
  return [title ?? "", ...others.filter((line) => !onlyButtons(line))].join("\n");
}

/** @param {Impact[]} impacts */
function evidenceOf(impacts) {
  const { el, intent } = impacts.findLast((impact) => impact.intent === "activate") ?? impacts[0];
  if (intent === "read" || el === document.body || el === document.documentElement) return undefined;
  return { icon: iconOf(el), dialog: dialogAround(el), row: cellsBeside(el).slice(0, 8).join(" · ") };
}

/** Ends the wait for an action's work without forgetting that work, which goes on when a held request is sent. */
function stopAwaiting() {
  wire?.dispatchEvent(new Event("settled"));
}
