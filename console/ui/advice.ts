import type { ErrorCode } from '../../src/contract/errors.ts';

/** A failure as the gateway tells it: thrown as a `KeyporterError`, or kept with a site or a run. */
export interface Trouble {
  code?: string | undefined;
  detail: string;
}

/** The pages on which things are mended, each with the text of the button that leads there. */
export const PLACES = {
  '/sites': 'Open Website access',
  '/agents': 'Open Agents',
  '/models': 'Open Models',
  '/activity': 'See what waits',
};

export type Place = keyof typeof PLACES;

interface Advice {
  /** In place of the gateway's message, where all of that speaks to an agent. */
  cause?: string;
  next?: string;
  place?: Place;
}

const RECONNECT: Advice = { next: 'Reconnect the site.', place: '/sites' };
const BY_HAND: Advice = { next: 'Reconnect the site by signing in yourself.', place: '/sites' };
const DOMAINS: Advice = { next: "Edit the site's approved domains, or add a site for it.", place: '/sites' };
const GRANT: Advice = { next: "Change the grant on the agent's page.", place: '/agents' };
const OPEN_HOST = "If it is on your own network, the gateway's owner can open it under Installation.";

const ADVICE: Partial<Record<string, Advice>> = {
  gateway_unreachable: {
    cause: 'The gateway does not answer.',
    next: 'Check your connection and that it is running, then try again.',
  },
  credentials_in_url: { next: 'Take them out of the address. You can store them as the login afterwards.' },
  https_required: { next: `Use an address with https://. ${OPEN_HOST}` },
  private_address: { next: OPEN_HOST },
  link_expired: { next: 'Ask for a new one.' },

  outside_boundary: DOMAINS,
  redirect_outside_boundary: DOMAINS,
  site_ambiguous: { cause: 'Several sites fit that address.', next: 'Name the one that you mean.' },
  site_revoked: RECONNECT,
  site_expired: RECONNECT,
  grant_missing: { next: "Give it one on the agent's page.", place: '/agents' },
  grant_disabled: GRANT,
  grant_expired: GRANT,
  grant_unconfirmed: { next: "The site's creator can confirm it on the agent's page.", place: '/agents' },
  path_not_granted: GRANT,
  read_only_grant: GRANT,
  action_link: GRANT,
  approval_needed: { place: '/activity' },
  site_not_listed: { next: "Tick the site in the agent's definition.", place: '/agents' },

  redirect_loop: { next: "Try Reset on the site's page.", place: '/sites' },
  rate_limited: { next: 'Wait a little, or edit how many requests a minute the site may get.', place: '/sites' },
  needs_browser: { next: 'Edit the site, and set its engine to Automatic.', place: '/sites' },
  challenged: { next: 'Try later, or reconnect the site by signing in yourself.', place: '/sites' },

  login_required: { next: 'Connect the site first.', place: '/sites' },
  wrong_password: { place: '/sites' },
  field_needed: { place: '/sites' },
  code_needed: { place: '/sites' },
  captcha: BY_HAND,
  passkey: BY_HAND,
  unapproved_origin: { next: 'Approve it only if you know that it belongs to the site.', place: '/sites' },
  no_form_found: { next: 'Edit the site to name its sign-in URL, or sign in yourself.', place: '/sites' },
  sign_in_unverified: { place: '/sites' },
  sign_in_paused: { place: '/sites' },
  person_in_control: {
    cause: 'Someone has a live view open for this account, so no other sign-in is started.',
    next: 'Finish or end that one first.',
    place: '/sites',
  },

  model_missing: { next: 'An admin sets up providers under Models.', place: '/models' },
  model_error: { next: 'An admin can check or edit the provider under Models.', place: '/models' },
  mcp_server_error: { next: 'An admin can check the server under Models.', place: '/models' },
} satisfies Partial<Record<ErrorCode, Advice>>;

/** Only the operator can mend these, at a terminal, so their messages stay whole. */
const FOR_THE_OPERATOR: string[] = ['storage_unavailable', 'browser_missing'] satisfies ErrorCode[];

/** A command or an option in backticks, or a tool's name. */
const NOT_IN_THE_CONSOLE = /`(keyporter |--)|\b(request_access|list_sites|browser_open)\b/;

/**
 * The gateway's messages serve terminals and agents too. This leaves out the sentences that only they can follow, in
 * place of which the error's code gives the console's own next step.
 */
export function withoutCommands(message: string): string {
  const sentences = message.split(/(?<=\.) /);
  return sentences.filter((sentence) => !NOT_IN_THE_CONSOLE.test(sentence)).join(' ') || message;
}

/** The cause and the next step for a person in the console, and the page for that step. */
export function adviceOn({ code = '', detail }: Trouble): { text: string; place?: Place | undefined } {
  if (FOR_THE_OPERATOR.includes(code)) return { text: detail };
  const { cause, next, place } = ADVICE[code] ?? {};
  const kept = cause ?? withoutCommands(detail);
  // A message that lost nothing still has its own next step, which knows the case better.
  return { text: next && kept !== detail ? `${kept} ${next}` : kept, place };
}

export function troubleOf(error: Error & { code?: unknown }): Trouble {
  return { code: typeof error.code === 'string' ? error.code : undefined, detail: error.message };
}
