import { useEffect, useState } from 'react';
import type { LinkOffer } from '../../../src/contract/api/account.ts';
import type { Identity } from '../../../src/contract/api/system.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { sessionToken } from '../../api/session.ts';

export interface OpenedLink {
  secret: string;
  offer: LinkOffer;
  /** Who this browser is signed in as already. */
  current: Identity['member'] | undefined;
}

/** The secret of the one-time link that opened this page. It is taken out of the address bar at once. */
export function useLinkSecret(): string {
  const [secret, setSecret] = useState(location.hash.slice(1));
  useEffect(() => {
    function take(): void {
      if (!location.hash) return;
      setSecret(location.hash.slice(1));
      history.replaceState(null, '', location.pathname + location.search);
    }
    take();
    addEventListener('hashchange', take);
    return () => removeEventListener('hashchange', take);
  }, []);
  return secret;
}

/** Reads a link without using it up. It is kept out of the cache, which a change of session empties. */
export function useOpenedLink(secret: string): { link: OpenedLink | undefined; error: Error | null } {
  const { mutate, data, error } = useTask(openLink);
  useEffect(() => mutate(secret), [mutate, secret]);
  return { link: data, error };
}

async function openLink(secret: string): Promise<OpenedLink> {
  const me = sessionToken() ? await call('GET /api/v1/me').catch(() => undefined) : undefined;
  return { secret, offer: await call('POST /api/v1/links/read', { body: { secret } }), current: me?.member };
}
