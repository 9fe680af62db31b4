import { editorOrSelf } from './code-editors.ts';
import { deepActiveElement } from './deep.ts';
import { isCodeBox, typedInto } from './secret-fields.ts';

const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput'];

let guarded: { fields: Element[]; shunned: Element | null } | undefined;

/** Boxes for the parts of a number pass the focus on as they fill, and a framework may replace the field. */
function mayFollow(element: Element, { fields, shunned }: NonNullable<typeof guarded>): boolean {
  if (element instanceof HTMLInputElement && isCodeBox(element)) return true;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) || element === shunned)
    return false;
  return element.value === '' || fields.at(-1)?.isConnected === false;
}

function checkKey(event: Event): void {
  const active = deepActiveElement();
  if (!guarded || !event.isTrusted || !active) return;
  const target = editorOrSelf(active);
  if (guarded.fields.includes(target)) return;
  if (mayFollow(target, guarded)) {
    if (guarded.fields.some((field) => typedInto.has(field))) typedInto.add(target);
    if (target instanceof HTMLInputElement && isCodeBox(target)) target.select();
    guarded.fields.push(target);
    return;
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * The page may move the focus while keys are on their way. They would then overwrite another field or press a button,
 * so they are swallowed.
 *
 * @param shunned The field that had the focus before.
 */
export function guardKeys(field: Element, shunned: Element | null): void {
  guarded = { fields: [field], shunned };
  for (const type of KEY_EVENTS) addEventListener(type, checkKey, true);
  addEventListener('pointerdown', releaseKeys, true);
}

/** Gives the fields that the keys went to. */
export function releaseKeys(): Element[] {
  const fields = guarded?.fields ?? [];
  guarded = undefined;
  return fields;
}
