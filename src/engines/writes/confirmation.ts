import type { WireRequest } from '../../contract/traffic.ts';
import { accountChangeOf, isSignOut } from './account.ts';
import { callOf, verbIn } from './call.ts';
import { isId, segmentsOf, wordsOf } from './words.ts';

// Paths and operations are in English on most sites, whatever their pages are in.
const PROVES =
  /\b(?:sudo|re ?auth\w*|auth(?:enticate)?|log ?in|sign ?in|sessions?|pass(?:word|wd)|elevat\w+|step ?up|web ?sudo|identity|t?otp|2 ?fa|mfa)\b/;
const CONFIRMS = /\b(?:confirm|verif)\w*/;
const ASKS_AGAIN =
  /\b(?:(?:web)?sudo|re ?auth\w*|elevat\w+|step ?up|(?:confirm|verify) (?:password|access|identity)|password confirm\w*)\b/;

const spaced = (names: string[]): string => names.flatMap(wordsOf).join(' ');

/** Whether an address says that its page asks for the password again. */
export function isConfirmationAddress({ pathname }: URL): boolean {
  return ASKS_AGAIN.test(spaced(segmentsOf(pathname)));
}

/**
 * Whether a request, made once the gateway has typed into a confirmation, does nothing but confirm. A site may as well
 * send the password along with the deed that it was wanted for, and that is a write like any other.
 *
 * @param isPlainAnswer It is the form's own, on a page that no step has touched, so no deed of the agent's can be in it.
 */
export function onlyConfirms(request: WireRequest, isPlainAnswer: boolean): boolean {
  const call = callOf(request);
  if (!/^(?:POST|PUT|SEND)$/.test(call.method) || call.isOverridden || isSignOut(call)) return false;
  if (accountChangeOf(call, undefined, undefined)) return false;
  const roots = call.graphql?.flatMap((operation) => operation.roots) ?? [];
  const says = (name: string): boolean => [PROVES, CONFIRMS].some((words) => words.test(spaced([name])));
  const rest = (names: string[]): string[] => names.filter((name) => !says(name));
  const operations = [...call.operations, ...roots];
  if (verbIn({ request, segments: rest(call.segments), operations: rest(operations) }) === 'write') return false;
  const named = spaced([...call.segments, ...operations]);
  // `/orders/7/confirm` confirms an order.
  const isBare = /^(?:(?:api|v\d+|accounts?|users?|me) )*(?:confirm|verify)$/.test(named) && !call.segments.some(isId);
  return isPlainAnswer || isBare || PROVES.test(named) || ASKS_AGAIN.test(named);
}
