import { isPlainValue, isUnguessable, isUuid } from '../../../core/redact/value-shape.ts';

/** A word as tokens are spelled. One that goes on as a call, an address or an ellipsis is none. */
export const TOKEN = /(?<![\w+/~.@-])[\w+/~-](?:[\w+/~.|:!$-]{6,4000}[\w+/~-])={0,2}(?![\w+/~(@…*•-]|\.[\w.])/g;
/** A set-up key or an app password, in groups for typing. */
export const GROUPED =
  /(?<![\w-])(?:(?:[A-Z2-7]{4}[^\S\v]{1,2}){3,15}[A-Z2-7]{2,4}|(?:[a-z2-7]{4} ){3,15}[a-z2-7]{4})(?![\w-])/g;

const SHORTEST_TOKEN = 12;
const LONG_TOKEN = 16;
const NO_SECRET = /^(?:pk[_-]|0x[\da-f]{40}$|AAAA[BCE]|SHA256:|MD5:|[a-z]+:\/\/)|(.)\1{7}/i;
/** A name in a program, or a placeholder such as `YOUR_API_KEY_1`. */
const IDENTIFIER =
  /^(?:[A-Z]+\d?(?:_[A-Z]*\d?)+|[A-Za-z_]+\d{0,2}(?:[./:]+[A-Za-z_]+\d{0,2})+|_*(?:[A-Z]?[a-z]{2,}_?)+)$/;

/** @param isNamed Its label leaves no doubt, so it may also be one that a person made up. */
export function couldBeToken(value: string, isNamed: boolean): boolean {
  if (value.length < SHORTEST_TOKEN || NO_SECRET.test(value) || isPlainValue(value)) return false;
  if (IDENTIFIER.test(value) && (/[_./:]/.test(value) || !isUnguessable(value) || value.length < LONG_TOKEN))
    return false;
  return isUnguessable(value) || (isNamed && value.length >= LONG_TOKEN && /\d/.test(value));
}

/** Whether a value is spelled as commits and records are named, so that it takes more to call it a credential. */
export function couldBeId(value: string): boolean {
  return isUuid(value) || /^(?:[\da-f]{7,12}|[\da-f]{40}|[\da-f]{64})$/.test(value);
}

/** Whether groups of four are drawn by a machine, and no words. */
export function isRandomGroups(value: string): boolean {
  const groups = value.split(/\s+/);
  const odd = groups.filter(
    (group) => /\d/.test(group) || !/[aeiouy]/i.test(group) || /q[^u]|[jvxz][^aeiouy]/i.test(group),
  );
  return /[a-z]/i.test(value) && odd.length * 2 >= groups.length;
}
