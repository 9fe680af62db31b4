import type { AccessRequest } from '../contract/api/requests.ts';

type Confirmation = NonNullable<AccessRequest['confirmation']>;

export const CONFIRMED_WITH = { password: 'your password', code: 'a one-time code' };

/** What came of a yes to a confirmation, as the console and the command line both say it. */
export function whatCameOf({ outcome, setback, asks }: Confirmation): { title: string; detail: string } | undefined {
  const words = {
    allowed: {
      title: 'Allowed',
      detail: `Keyporter types ${CONFIRMED_WITH[asks]} once, if the site still asks when the agent comes back within an hour.`,
    },
    confirmed: { title: 'Confirmed', detail: 'The site took it. The agent can go on.' },
    failed: { title: 'Not confirmed', detail: setback ?? 'It was cut short.' },
    unused: { title: 'Not used', detail: 'Nothing was typed. The agent can ask again.' },
  };
  return outcome ? words[outcome] : undefined;
}
