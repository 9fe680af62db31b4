import { EMPTY_SESSION, type SessionState } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { wholeSite } from '../../core/sites/reach.ts';
import type { Engines } from '../engines.ts';
import { type Fetched, type FetchOptions, fetchPage } from '../fetch/fetch-page.ts';
import type { Jar, LooseJar } from '../fetch/jar.ts';

export interface InSession extends Fetched {
  generation: string | undefined;
  /** No other load ran beside it. */
  alone: boolean;
}

/** One GET with the session's own jar, in its turn. */
export function fetchInSession(
  engines: Engines,
  lease: Lease,
  url: URL,
  options: Omit<FetchOptions, 'jar'>,
): Promise<InSession> {
  return engines.living.of(lease).load('get', async (alone) => {
    const generation = lease.session.current?.generation;
    return {
      ...(await fetchPage(engines, lease, url, { ...options, jar: jarOf(engines, lease, generation) })),
      generation,
      alone,
    };
  });
}

/** The gateway's own GET, which no grant limits. `as` is the jar to use in place of the session's, or null for none. */
export function visit(engines: Engines, lease: Lease, url: URL, as?: LooseJar | null): Promise<Fetched> {
  const options = { reach: wholeSite(lease.site), mode: 'full' as const };
  return as === undefined
    ? fetchInSession(engines, lease, url, options)
    : fetchPage(engines, lease, url, { ...options, jar: as });
}

/** What is put in it is in the session's browser too, by the time `update` resolves. */
export function jarOf({ living }: Engines, lease: Lease, generation: string | undefined): Jar {
  const { session } = lease;
  return {
    get state(): SessionState {
      return session.current?.state ?? EMPTY_SESSION;
    },
    async update(change) {
      await Promise.all([session.update(generation, change), living.of(lease).exchangeCookies()]);
    },
  };
}
