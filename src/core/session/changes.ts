import type { SessionState, StorageItem, StoredCookie } from '../../contract/session.ts';
import { cookieKey, sameCookie } from './cookie.ts';

/** How one list of cookies or storage items differs from an earlier one. */
export interface Changes<Item> {
  /** Those that were added or altered, as they are now. */
  set: Item[];
  removed: Item[];
}

export interface ItemKind<Item> {
  key(item: Item): string;
  same(a: Item, b: Item): boolean;
}

export const COOKIES: ItemKind<StoredCookie> = { key: cookieKey, same: sameCookie };
export const STORAGE_ITEMS: ItemKind<StorageItem> = { key: ({ name }) => name, same: (a, b) => a.value === b.value };

export function changesOf<Item>({ key, same }: ItemKind<Item>, before: Item[], after: Item[]): Changes<Item> {
  if (before === after) return { set: [], removed: [] };
  const left = new Map(before.map((item) => [key(item), item]));
  const set = after.filter((item) => {
    const old = left.get(key(item));
    left.delete(key(item));
    return !old || !same(old, item);
  });
  return { set, removed: [...left.values()] };
}

export function isUnchanged({ set, removed }: Changes<unknown>): boolean {
  return set.length + removed.length === 0;
}

/** Gives the same list if there are no changes. */
export function withChanges<Item>({ key }: ItemKind<Item>, items: Item[], changes: Changes<Item>): Item[] {
  if (isUnchanged(changes)) return items;
  const byKey = new Map(items.map((item) => [key(item), item]));
  for (const item of changes.removed) byKey.delete(key(item));
  for (const item of changes.set) byKey.set(key(item), item);
  return [...byKey.values()];
}

export function withCookies(state: SessionState, changes: Changes<StoredCookie>): SessionState {
  return isUnchanged(changes) ? state : { ...state, cookies: withChanges(COOKIES, state.cookies, changes) };
}
