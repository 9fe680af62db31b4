import type { UseMutationResult } from '@tanstack/react-query';
import type { LoginInput, LoginTrial, Site } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { refresh } from '../../api/queries.ts';
import { toast } from '../../ui/toast.tsx';

export interface Entry {
  login: LoginInput;
  /** A sign-in origin to approve along with it. */
  origin?: string | undefined;
  /** It replaces the working sign-in first, and is tried then. */
  replace?: boolean;
}

export type Entering = UseMutationResult<LoginTrial, Error, Entry>;

interface Occasion {
  /** The request that the login answers. */
  requestId?: string | undefined;
  onSignedIn?: (() => void) | undefined;
}

/** Has the gateway try a login, or a part of one, and says so if the site is then signed in. */
export function useEnterLogin(site: Site, { requestId, onSignedIn }: Occasion): Entering {
  async function enter(entry: Entry): Promise<LoginTrial> {
    // A failure is shown from the site on screen, which must not be older than it.
    const trial = await send(site, entry, requestId).catch((error) => refresh().then(() => Promise.reject(error)));
    if (!trial.signedIn) await refresh();
    return trial;
  }
  return useTask(enter, {
    onSuccess({ signedIn, detail }) {
      if (!signedIn) return;
      toast(detail);
      onSignedIn?.();
    },
  });
}

async function send(site: Site, { login, origin, replace }: Entry, requestId?: string): Promise<LoginTrial> {
  const { id } = site;
  const signedIn = { signedIn: true, detail: `Signed in to ${site.name}.` };
  if (!origin && !replace) {
    if (!requestId) return call('PUT /api/v1/sites/{id}/login', { id, body: login });
    await call('POST /api/v1/requests/{id}/answer', { id: requestId, body: { answer: 'login', login } });
    return signedIn;
  }
  const body = { login, ...(origin && { signInOrigins: [...site.signInOrigins, origin] }) };
  const { status, problem } = await call('PATCH /api/v1/sites/{id}', { id, body, query: { untried: `${!!replace}` } });
  if (replace) return call('POST /api/v1/sites/{id}/check', { id });
  return status === 'active'
    ? signedIn
    : { signedIn: false, code: problem?.code, detail: problem?.detail ?? 'It could not be tried.' };
}
