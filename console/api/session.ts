import { useSyncExternalStore } from 'react';
import { queries } from './queries.ts';

// Storage is bound to the exact origin. A cookie would also go to every other port of localhost.
const KEY = 'keyporter.token';
const listeners = new Set<() => void>();

export function sessionToken(): string | undefined {
  return localStorage.getItem(KEY) ?? undefined;
}

/** Signs this browser in with a member's token. */
export function setSession(token: string): void {
  localStorage.setItem(KEY, token);
  announce();
}

export function clearSession(): void {
  localStorage.removeItem(KEY);
  announce();
}

/** The token, following sign-ins and sign-outs in this tab and in others. */
export function useSessionToken(): string | undefined {
  return useSyncExternalStore(subscribe, sessionToken);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

function announce(): void {
  queries.removeQueries();
  for (const listener of listeners) listener();
}

addEventListener('storage', ({ key }) => {
  if (key === KEY || key === null) announce();
});
