import type { AccessRequest, RequestStatus } from '../contract/api/requests.ts';

export interface Ending {
  title: string;
  detail: string;
  tone: 'neutral' | 'info' | 'success' | 'warning';
}

/** What the console and the command line say came of a write. Nothing while it waits for an answer. */
export function howItEnded(
  status: RequestStatus,
  { outcome, siteStatus }: NonNullable<AccessRequest['write']>,
): Ending | undefined {
  if (status === 'open') return undefined;
  if (status === 'declined') return { tone: 'neutral', title: 'Declined', detail: 'Nothing was sent.' };
  if (outcome === 'not_sent') {
    const cause = status === 'done' ? 'It was allowed, but its grant had changed,' : 'Its time ran out,';
    const detail = `${cause} its page closed or the gateway restarted. The agent can do the step again.`;
    return { tone: status === 'done' ? 'warning' : 'neutral', title: 'Not sent', detail };
  }
  if (outcome === 'unanswered') {
    const detail = 'It was let go, but no answer of the site was seen. Check there whether it took effect.';
    return { tone: 'warning', title: 'Sent without an answer', detail };
  }
  if (outcome !== 'sent') return { tone: 'info', title: 'Being sent', detail: 'The site has not answered yet.' };
  return (siteStatus ?? 0) < 400
    ? { tone: 'success', title: 'Sent', detail: `It was sent once, and the site answered ${siteStatus}.` }
    : { tone: 'warning', title: 'Sent, and refused', detail: `The site answered with the error ${siteStatus}.` };
}
