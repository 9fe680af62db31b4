import { z } from 'zod';
import type { RequestKind } from '../contract/api/requests.ts';
import { parseWebUrl } from '../core/policy/url.ts';
import { type Asked, defineTool } from './tool.ts';

const ASKED: Record<RequestKind, string> = {
  site: 'allow you to read',
  act: 'let you change things unasked on',
  login: 'enter a login for',
  code: 'enter a one-time code for',
  push: 'approve, on their phone, the sign-in to',
  takeover: 'sign in by hand to',
  write: 'allow a write to',
  confirm: 'confirm their password on',
};

const TO_ASK = 'let you change things, with a yes for each write, on';

export interface AskedAccess extends Asked {
  /** What a request of kind `act` is for. */
  access?: 'ask' | 'act' | null;
  /** What the phone asks to match. */
  number?: string | null;
  /** What came of a write, once it has been answered. */
  ending?: string | undefined;
}

export const requestAccess = defineTool({
  name: 'request_access',
  description:
    'Ask a person for what you lack at a URL: the site, changing things, or a sign-in. Call again to hear the answer.',
  needs: 'nothing',
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  input: z.object({ url: z.string(), reason: z.string().max(10_000) }),
  async call({ url, reason }, { askPerson, run }) {
    const request = await askPerson(run, parseWebUrl(url), reason);
    return request
      ? { text: describe(request), request }
      : { text: 'Nothing is missing: you can read and act there, signed in.' };
  },
});

function describe({ kind, status, host, link, forUser, access, number, ending }: AskedAccess): string {
  if (ending) return `${ending} (${link}) Do not repeat the step: browser_read shows the page.`;
  const asked = `${forUser ? 'The user' : "The site's owner"} was asked to ${access === 'ask' ? TO_ASK : ASKED[kind]} ${host}${number ? `, with the number ${number}` : ''}`;
  if (status === 'done') return `Done. ${asked}, and did (${link}). Go on, and ask again if you are refused.`;
  if (status === 'declined') return `Declined. ${asked}, and said no (${link}). Go on without it.`;
  return `Waiting. ${asked}. Show the user this link: ${link}\nNever ask for a password or code yourself.`;
}
