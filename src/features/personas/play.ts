import type { Boundary } from '../../core/policy/boundary.ts';
import type { PlayedPersona } from '../../core/policy/lease.ts';
import { readSite } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { PASSWORD_PLACEHOLDER } from '../../engines/view/password.ts';
import type { PersonalDetail, Run } from '../../tools/runs/run.ts';
import type { Toolbox } from '../../tools/tool.ts';
import { accountFor, type PersonaAccount } from './accounts.ts';
import { type Character, findPersona, openCharacter } from './records.ts';

/** These single nobody out, and masking them would spoil the pages in a transcript. */
const IMPERSONAL = /^(?:state|country|age|gender|language)$/i;

/** Gives a run its persona's address and account, and returns what the model is told about who it is. */
export async function preparePlay({ access, inboxes, transcripts }: Toolbox, run: Run, target: URL): Promise<string> {
  const played = run.persona as PlayedPersona;
  const persona = { ...(await findPersona(access.db, run.caller, played.id)), persistent: played.persistent };
  const character = await openCharacter(access.keyring, persona);
  const account = await accountFor(access, persona, target, await boundaryOf(access.db, played.siteIds));
  const { address } = await inboxes.of(run, transcripts);
  const details = Object.entries({ username: account.username, ...character.details });
  played.account = account;
  run.redactor.add(account.password, 'password');
  run.details.push(...details.flatMap(personalDetail));
  return [
    introduce(character),
    ['Your details, for forms:', `- email: ${address}`, ...details.map(([key, value]) => `- ${key}: ${value}`)].join(
      '\n',
    ),
    played.loginSiteIds.length > 0 ? 'You are signed in already, with a stored login.' : explainAccount(account),
    'Read your mail with check_email, and open its links with click_link_in_email.',
  ].join('\n\n');
}

function introduce({ profile, goal }: Character): string {
  const role = 'You play a made-up user of a website. Act as that person would, and notice what gets in your way.';
  return [role, profile && `Who you are: ${profile}`, `Your goal: ${goal}`].filter(Boolean).join('\n\n');
}

function explainAccount({ since }: PersonaAccount): string {
  const standing = since
    ? 'You have been to this site before. If you are signed out, try to sign in before you think of signing up.'
    : 'You have no account on this site yet.';
  return (
    `${standing} You have a password but never see it: wherever a page asks you to choose, repeat or enter it, ` +
    `give exactly ${PASSWORD_PLACEHOLDER} as the text of a type step. Do not make one up.`
  );
}

function personalDetail([key, value]: [string, string]): PersonalDetail[] {
  return IMPERSONAL.test(key) ? [] : [{ kind: /phone|mobile|^tel$/i.test(key) ? 'phone' : 'other', value }];
}

async function boundaryOf(db: Database, siteIds: string[]): Promise<Boundary> {
  const rows = await db.selectFrom('sites').selectAll().where('id', 'in', siteIds).execute();
  return rows.flatMap((row) => readSite(row).domains);
}
