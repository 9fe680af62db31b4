import { ensureOwner } from '../core/identity/members.ts';
import { issueMemberLink } from '../features/members/links.ts';
import type { GatewayParts } from '../server/gateway-parts.ts';

/** The link that `serve` prints for the console. It signs the owner in, once. */
export async function consoleLink({ db, access }: GatewayParts): Promise<string> {
  const { owner } = await ensureOwner(db, access.keyring);
  return (await issueMemberLink(db, access.publicUrl(), owner, owner, 'sign_in')).url;
}
