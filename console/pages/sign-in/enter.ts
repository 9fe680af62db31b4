import { navigate } from 'wouter/use-browser-location';
import type { SignedIn } from '../../../src/contract/api/account.ts';
import { setSession } from '../../api/session.ts';

/** Keeps a new token, and goes on to the page that the person was on their way to. */
export function enter({ token }: SignedIn): void {
  setSession(token);
  navigate(nextPath(), { replace: true });
}

/** Anyone can write `next` into a link, so only a path of this console is followed. */
export function nextPath(): string {
  const next = new URLSearchParams(location.search).get('next') ?? '';
  return /^\/\w/.test(next) ? next : '/';
}
