import type { AccessRequest } from '../../../src/contract/api/requests.ts';

const CAUSES: Record<string, string> = {
  captcha: 'The sign-in met a CAPTCHA, which only a person may solve.',
  code_needed: 'The site wants a second factor.',
  passkey:
    "The site wants a passkey, and yours cannot reach the gateway's browser. Choose another way on its page, and then add one for Keyporter.",
  challenged: 'The site answered with a bot check, which only a person may pass.',
  wrong_password: 'The site rejected the stored login.',
  site_expired: 'The session has ended.',
};

export function titleOf({ kind, host, access, write, status, number, confirmation }: AccessRequest): string {
  return {
    site: `Allow reading ${host}?`,
    act: access === 'ask' ? `Allow changes on ${host}, with your yes for each?` : `Allow acting on ${host}?`,
    write:
      status === 'open'
        ? `Send this to ${host}?`
        : `${write?.isOfAccount ? 'A change of the account' : 'A write'} on ${host}`,
    confirm: `Confirm ${confirmation?.asks === 'code' ? 'with a one-time code' : 'your password'} on ${host}${status === 'open' ? '?' : ''}`,
    login: `Enter your login for ${host}`,
    code: `Enter the one-time code for ${host}`,
    push: `Approve the sign-in to ${host} on your phone${number ? `: ${number}` : ''}`,
    takeover: `Sign in to ${host} by hand`,
  }[kind];
}

/** What answering will do, in the gateway's own words. */
export function meaningOf({ kind, cause, site, agent, access, confirmation }: AccessRequest): string {
  const who = agent?.name ?? 'The agent';
  const signedIn = site?.signedIn ? ', signed in with the stored account' : '';
  const added = site ? '' : ' The site is added as private to you.';
  if (kind === 'site') return `${who} may then open and read its pages${signedIn}, but change nothing.${added}`;
  if (kind === 'write') return `${who} is about to change something there${signedIn}. Nothing has been sent yet.`;
  if (kind === 'confirm') {
    const how = confirmation?.byHand
      ? `${confirmation.byHand} Only you can answer.`
      : 'With your yes, Keyporter answers once from the stored login.';
    return `The site asks again before it lets ${who} go on, and may then finish what ${who} began. ${how} The agent sees nothing of that, and its grant still holds.`;
  }
  if (access === 'ask')
    return `${who} may then make changes there${signedIn}. Each waits until you have seen and allowed it.`;
  if (kind === 'act') return `${who} may then submit forms and change things there unasked${signedIn}.`;
  const effect = {
    login: 'The login goes straight to the vault, for your own runs only. The agent never sees it.',
    code: 'The code goes straight to the waiting sign-in. The agent never sees it.',
    push: 'It has sent a notification to your phone. Once you approve it, Keyporter goes on by itself.',
    takeover: "You work in the gateway's browser, and the agent sees nothing of it.",
  }[kind];
  const shared = site?.shared ? 'The site is shared, so this signs in every run of its agents.' : undefined;
  return [CAUSES[cause ?? ''], effect, shared].filter(Boolean).join(' ');
}
