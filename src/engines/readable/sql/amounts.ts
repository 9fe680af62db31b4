export type DecimalMark = '.' | ',';

/** A number as people write one. */
export interface Amount {
  /** Its currency or unit, if it has one. */
  unit: string;
  /** Its value under each decimal mark by which it can be read. */
  values: Partial<Record<DecimalMark, number>>;
}

const CODES = Intl.supportedValuesOf('currency').join('|');
const SIGN = '[-−–+]';
const AMOUNT = new RegExp(
  String.raw`^(?<open>\()?(?<sign>${SIGN})? ?(?:(?<before>[A-Z]{0,3}\p{Sc}|${CODES}|kr\.?|Fr\.|Rs\.?|Rp) ?)?(?<inner>${SIGN})?` +
    String.raw`(?<digits>[.,]?\d(?:[\d.,'’ ]*\d)?) ?(?<after>[A-Z]{0,3}\p{Sc}[A-Z]{0,2}|%|\p{L}{1,12}\.?)?(?<per> ?/ ?\p{L}{1,8}\.?)?(?<last>-)?(?<close>\))?$`,
  'u',
);
/** Groups have three digits, or in India two before the last. */
const FORMS: Record<DecimalMark, RegExp> = {
  '.': /^(\d*|[1-9]\d{0,2}([,'’ ])(?:(?:\d{3}\2)*|(?:\d{2}\2)+)\d{3})(?:\.(?<part>\d+))?$/,
  ',': /^(\d*|[1-9]\d{0,2}([.'’ ])(?:\d{3}\2)*\d{3})(?:,(?<part>\d+))?$/,
};
/** A double holds this many digits exactly. */
const MOST_DIGITS = 15;
const LONGEST = 60;
/** A postcode, an article number or a telephone number, which would lose something as a number. */
const IDENTIFIER = /^0\d+$|^\+\d{8,}$/;

export function readAmount(written: string): Amount | undefined {
  if (written.length > LONGEST || IDENTIFIER.test(written) || /\d\s*\n\s*\d/.test(written)) return undefined;
  const parts = AMOUNT.exec(written.replace(/\s+/g, ' '))?.groups;
  if (!parts) return undefined;
  const { open, sign, before = '', inner, digits = '', after = '', per, last, close } = parts;
  const signs = [open, sign, inner, last].filter(Boolean);
  if (Boolean(open) !== Boolean(close) || signs.length > 1) return undefined;
  // Only money is put in brackets to say that it is negative. `(3)` is a count.
  if (open && !before && !after && !/[.,]/.test(digits)) return undefined;
  const factor = signs.length === 0 || signs[0] === '+' ? 1 : -1;
  const values: Amount['values'] = {};
  for (const mark of ['.', ','] as const) {
    const found = FORMS[mark].exec(digits);
    const whole = found?.[1]?.replace(/\D/g, '') ?? '';
    if (found && whole.length <= MOST_DIGITS)
      values[mark] = factor * Number(`0${whole}.${found.groups?.part ?? 0}`) + 0;
  }
  return Object.keys(values).length > 0
    ? { unit: [before, after, per?.replaceAll(' ', '')].filter(Boolean).join(' '), values }
    : undefined;
}

/** Whether a text begins with a sum of money, whatever follows. */
export function soundsLikeAmount(text: string): boolean {
  return text.length <= LONGEST && /^[-−+(]?(?:[A-Z]{0,3}\p{Sc} ?-?\d|\d[\d.,'’\s]*\p{Sc})/u.test(text);
}
