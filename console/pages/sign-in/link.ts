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

/**
 * The secret of the one-time link that opened this page. It moves at once from the address bar to the page's
 * entry in the history, where a reload finds it.
 */
export function useLinkSecret(): string {
  const [secret, setSecret] = useState<string>(location.hash.slice(1) || (history.state?.linkSecret ?? ''));
  useEffect(() => {
    function take(): void {
      if (!location.hash) return;
      const linkSecret = location.hash.slice(1);
      setSecret(linkSecret);
      history.replaceState({ linkSecret }, '', location.pathname + location.search);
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
  if (!secret) throw new Error('The link is incomplete. Open it again, with the part after its #.');
  const me = sessionToken() ? await call('GET /api/v1/me').catch(() => undefined) : undefined;
  return { secret, offer: await call('POST /api/v1/links/read', { body: { secret } }), current: me?.member };
}
