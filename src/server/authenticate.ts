import type { Route } from '../contract/api/route.ts';
import { routes } from '../contract/api/routes.ts';
import { KeyporterError } from '../contract/errors.ts';
import { Secret } from '../contract/secret.ts';
import { countAttempt } from '../core/identity/attempts.ts';
import { type Bearer, findBearer, wasIssued } from '../core/identity/tokens.ts';
import type { Database } from '../core/store/database.ts';
import { sharedRead } from '../core/store/shared-read.ts';

/** Finds whose token a request carries, and refuses it unless that is the kind which the route wants. */
export async function authenticate(
  db: Database,
  header: string | undefined,
  who: Exclude<Route['who'], 'anyone'>,
  remoteAddress: string,
): Promise<Bearer> {
  const token = /^bearer +(\S+)$/i.exec(header ?? '')?.[1];
  const bearer = token ? await sharedRead(db, ['bearer', token], () => findBearer(db, new Secret(token))) : undefined;
  if (!bearer) {
    // Only made-up tokens are counted and slowed. An OAuth client needs its 401, to know that it should refresh.
    if (token && !(await wasIssued(db, new Secret(token)))) await countAttempt(db, [100, 'badTokens', remoteAddress]);
    const cause = token ? 'That token is unknown, has expired or has been ended' : 'No token was sent';
    const source =
      who === 'agent'
        ? '`keyporter agent token <agent>` makes one'
        : "the owner's is in gateway.json in KEYPORTER_HOME";
    throw new KeyporterError('unauthenticated', `${cause}. Send \`Authorization: Bearer <token>\`; ${source}.`);
  }
  const refusal = judgeBearer(bearer, who);
  if (refusal) throw new KeyporterError('forbidden', refusal);
  return bearer;
}

/** The routes that `authenticate` lets this bearer through to. The console offers no others. */
export function operationsOf(bearer: Bearer): string[] {
  return Object.entries<Route>(routes).flatMap(([key, { who }]) => (judgeBearer(bearer, who) ? [] : key));
}

function judgeBearer({ agent, member }: Bearer, who: Route['who']): string | undefined {
  if (who === 'agent') {
    return agent
      ? undefined
      : "Tools take an agent's token, not a member's. `keyporter agent token <agent>` makes one.";
  }
  if (agent) return "An agent's token can only call tools. Use a member's token.";
  if (who === 'admin' && member.role !== 'admin') return 'Only an admin of the workspace can do that. Ask one.';
  return who === 'owner' && !member.owner ? "Only the installation's owner can do that. Ask them." : undefined;
}
