// Whether what a field shows is what was asked for, once the field has formatted it.

/**
 * The amounts that a text may stand for, with a point or with a comma before its decimals. None if it is no amount.
 * @param {string} text
 */
function amountsIn(text) {
  const parts = /^([^\d.,]{0,5}?)([\d.,][\d.,'’\s]*)(\D{0,5})$/.exec(text.trim());
  if (!parts) return [];
  const digits = parts[2].replace(/['’\s]/g, "");
  const sign = /[-−]/.test(parts[1]) ? -1 : 1;
  const amounts = [];
  if (/^(\d{1,3}(,\d{2,3})*,\d{3}|\d*)(\.\d*)?$/.test(digits)) amounts.push(digits.replaceAll(",", ""));
  if (/^(\d{1,3}(\.\d{3})+|\d*)(,\d*)?$/.test(digits)) amounts.push(digits.replaceAll(".", "").replace(",", "."));
  return amounts.map((amount) => sign * Number(amount));
}

/** @type {(text: string) => string} */
const lettersAndDigits = (text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

/**
 * Whether all the characters of part are in whole, in their order.
 * @type {(part: string, whole: string) => boolean}
 */
function isScatteredIn(part, whole) {
  let at = 0;
  for (const character of whole) if (part.startsWith(character, at)) at += character.length;
  return at === part.length;
}

/**
 * A field may change letter case, add punctuation, a unit or a country code, and space a number in its own way.
 * It may not drop anything else, nor change an amount.
 * @type {(shown: string, wanted: string) => boolean}
 */
function sameValue(shown, wanted) {
  const [now, asked] = [tidy(shown).toLowerCase(), tidy(wanted).toLowerCase()];
  if (now === asked) return true;
  if (!asked) return !lettersAndDigits(now.replace(/^\+\d{1,3}(?=.*_)/, ""));

  const [amountsNow, amountsAsked] = [amountsIn(now), amountsIn(asked)];
  const digits = (/** @type {string} */ text) => text.replace(/\D/g, "");
  const letters = (/** @type {string} */ text) => text.replace(/\P{L}/gu, "");
  if (amountsNow.length && amountsAsked.length && !now.startsWith("+")) {
    // As numbers, a code would be equal to itself without its leading zeros or its seventeenth digit.
    const isCode = /^0\d/.test(asked) || digits(asked).length > 15;
    const same = isCode ? digits(now) === digits(asked) : amountsNow.includes(amountsAsked[0]);
    return same && letters(now).includes(letters(asked));
  }
  const bare = [now, now.replace(/^\+\d{1,3}(?=\D)/, "")].map(lettersAndDigits);
  if (!bare.includes(lettersAndDigits(asked))) return false;
  const isNumber = /^[\d\s()+./-]+$/.test(asked) && !/^-?[\d.]+$/.test(asked);
  return isNumber || isScatteredIn(asked.replaceAll(" ", ""), now);
}
