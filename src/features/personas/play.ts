import type { Named } from '../../contract/api/route.ts';
import type { RunOutcome } from '../../contract/api/runs.ts';
import { readSite } from '../../core/sites/sites.ts';
import { flag } from '../../core/store/tables.ts';
import { PASSWORD_PLACEHOLDER } from '../../engines/view/password.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { PersonalDetail } from '../../tools/runs/run-mask.ts';
import type { Inboxes } from '../mail/inboxes.ts';
import type { Turn } from '../runner/loop.ts';
import type { RunnerParts } from '../runner/parts.ts';
import { withoutPasswords } from '../runner/prepare.ts';
import type { PlayedPersona, Task } from '../runner/tasks.ts';
import { pursueGoal } from '../runner/verdict.ts';
import { accountFor, type PersonaAccount } from './accounts.ts';
import { type Character, findPersona, openCharacter } from './records.ts';
import type { PersonaStore } from './tables.ts';

type PersonaParts = PersonaStore & { inboxes: Inboxes };

/** These single nobody out, and masking them would spoil the pages in a transcript. */
const IMPERSONAL = /^(?:state|country|age|gender|language)$/i;

const OWN_PASSWORD =
  'You have a password but never see it: wherever a page asks you to choose, repeat or enter it, ' +
  `give exactly ${PASSWORD_PLACEHOLDER} as the text of a type step. Do not make one up.`;

/** Gives a run its persona's address and account, and returns what the model is told about who it is. */
async function preparePlay(store: PersonaParts, run: Run, task: Task): Promise<string> {
  const played = task.persona as PlayedPersona;
  const persona = { ...(await findPersona(store.db, run.caller, played.id)), persistent: flag(played.persistent) };
  const character = await openCharacter(store.sealer, persona);
  const sites = await store.db.selectFrom('sites').selectAll().where('id', 'in', played.siteIds).execute();
  const domains = sites.flatMap((row) => readSite(row).domains);
  const account = await accountFor(store, persona, new URL(`${task.target}`), domains);
  const { id, workspaceId } = persona;
  const { address } = await store.inboxes.of(run, persona.persistent ? { id, workspaceId, personaId: id } : undefined);
  const details = Object.entries({ username: account.username, ...character.details });
  run.giveAccount(account);
  run.mask.details.push(...details.flatMap(personalDetail));
  return [
    introduce(character),
    ['Your details, for forms:', `- email: ${address}`, ...details.map(([key, value]) => `- ${key}: ${value}`)].join(
      '\n',
    ),
    played.loginSiteIds.length > 0 ? explainLogins(sites) : explainAccount(account),
    'Read your mail with check_email, and open its links with click_link_in_email.',
  ].join('\n\n');
}

function introduce({ profile, goal }: Character): string {
  const role = 'You play a made-up user of a website. Act as that person would, and notice what gets in your way.';
  return [role, profile && `Who you are: ${profile}`, `Your goal: ${goal}`].filter(Boolean).join('\n\n');
}

function explainAccount({ since }: PersonaAccount): string {
  const history = since
    ? 'You have been to this site before. If you are signed out, try to sign in before you think of signing up.'
    : 'You have no account on this site yet.';
  return `${history} ${OWN_PASSWORD}`;
}

function explainLogins(sites: Named[]): string {
  return (
    'You start signed out. When you come to a login page, Keyporter signs you in with a stored login. For any other ' +
    `login form, call sign_in with the site ${sites.map(({ id }) => id).join(' or ')}, and open your page again. ` +
    `If you sign up instead, that account is your own. ${OWN_PASSWORD}`
  );
}

function personalDetail([key, value]: [string, string]): PersonalDetail[] {
  return IMPERSONAL.test(key) ? [] : [{ kind: /phone|mobile|^tel$/i.test(key) ? 'phone' : 'other', value }];
}

export async function play(
  personas: PersonaParts,
  parts: RunnerParts,
  run: Run,
  task: Task,
  base: Turn,
): Promise<RunOutcome> {
  const role = await withoutPasswords(parts, run, await preparePlay(personas, run, task));
  return pursueGoal(parts, run, { ...base, system: `${base.system}\n\n${role}` });
}
