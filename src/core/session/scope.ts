import type { SessionState, StoredCookie } from '../../contract/session.ts';

/** Says which cookies and origins belong to a site. */
export interface SessionScope {
  cookie(cookie: StoredCookie): boolean;
  origin(origin: string): boolean;
}

export interface ScopedSession {
  state: SessionState;
  dropped: { cookies: number; origins: number };
}

/** Keeps the part of a session that lies inside a scope, and counts the rest. The state is the same object if all does. */
export function keepInside(state: SessionState, scope: SessionScope): ScopedSession {
  const cookies = state.cookies.filter((cookie) => scope.cookie(cookie));
  const origins = state.origins.filter(({ origin }) => scope.origin(origin));
  const dropped = { cookies: state.cookies.length - cookies.length, origins: state.origins.length - origins.length };
  return { state: dropped.cookies + dropped.origins === 0 ? state : { ...state, cookies, origins }, dropped };
}
