import type { Span } from '../../../core/redact/span.ts';
import { namesOtherValue } from './labels.ts';
import { before, matchAt, REACH, spanOf } from './stretch.ts';
import { couldBeToken, GROUPED, isRandomGroups } from './values.ts';

/** What a page says when it has a second factor set up. */
const SETS_UP_FACTOR =
  /authenticat(?:or|ion app)|authentifizierungs-?app|application d['’]authentification|\b(?:two|2|multi)[ -](?:factor|step)|zwei-faktor|\b(?:2fa|mfa|totp)\b|otpauth|(?:can['’]?t|cannot|unable to) scan/gi;
const BASE32 =
  /(?<![\w/-])(?:[A-Z2-7]{16,128}|[A-Z2-7]{4}(?:-[A-Z2-7]{4}){3,15}|(?=[a-z]*\d)[a-z2-7]{16,128})(?![\w/-])/g;
const SAYS_SET_UP = /otpauth|(?:^|[^a-z])(?:t?otp|2fa|mfa)|two.?factor|authenticator/i;
const ASKS_TO_SCAN = /\bscan|\bqr|barcode|escane|scansion|скан|扫描|スキャン|set.?up key|secret/i;

/** The stretches that follow mentions of a second factor, joined where they overlap. */
function stretchesOf(text: string): Span[] {
  const stretches: Span[] = [];
  for (const { index } of text.matchAll(SETS_UP_FACTOR)) {
    const last = stretches.at(-1);
    if (last && index <= last.end) last.end = index + REACH.section;
    else stretches.push({ start: index, end: index + REACH.section });
  }
  return stretches;
}

/** The keys for an authenticator app that have no label, but stand where a page speaks of one. */
export function setUpKeys(text: string): Span[] {
  return stretchesOf(text).flatMap(({ start, end }) => {
    const stretch = text.slice(start, end) + (matchAt(/[\w -]{0,160}/y, text, end)?.[0] ?? '');
    const grouped = [...stretch.matchAll(GROUPED)].filter(([key]) => isRandomGroups(key));
    const whole = [...stretch.matchAll(BASE32)].filter(([key]) => couldBeToken(key.replaceAll('-', ''), false));
    return [...grouped, ...whole].flatMap((key) =>
      namesOtherValue(before(stretch, key.index)) ? [] : spanOf(key, start),
    );
  });
}

/**
 * Whether a square picture may be the QR code that sets a second factor up. Other QR codes, as for a payment or a
 * ticket, are data.
 *
 * @param markup Its names and address.
 * @param layout Its page.
 */
export function isSetUpCode(markup: string, layout: string): boolean {
  if (SAYS_SET_UP.test(markup)) return true;
  return layout.search(SETS_UP_FACTOR) >= 0 && (ASKS_TO_SCAN.test(layout) || /qr/i.test(markup));
}
