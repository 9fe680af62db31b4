import { groupInWords } from '../../client/impact-words.ts';
import { type DependentGroup, DependentKind, type Fate, type Impact } from '../../contract/api/impact.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import type { Dependent, Remover, Rule, Subject } from '../dependents.ts';

const NAMES_SHOWN = 10;
const DESTRUCTIVE: Fate[] = ['deleted', 'paused'];

export type Found = Dependent & Required<Pick<Dependent, 'fate' | 'count'>>;

/** All that depends on the subjects, however indirectly. Nothing else is said of what is deleted or paused. */
export async function findDependents(rules: Rule[], remover: Remover, subjects: Subject[]): Promise<Found[]> {
  const found = new Map<string, Found>();
  async function follow([on, subject]: Subject, above: Pick<Dependent, 'agent' | 'site'>): Promise<void> {
    for (const { find } of rules.filter((each) => each.on === on)) {
      for (const dependent of await find(remover, subject as never)) {
        const entry: Found = { ...above, fate: 'deleted', count: 1, ...dependent };
        const key = keyOf(entry);
        if (found.has(key)) continue;
        found.set(key, entry);
        for (const next of entry.next ?? []) await follow(next, { agent: entry.agent, site: entry.site });
      }
    }
  }
  const about = Object.assign({}, ...subjects.map(aboutOf));
  for (const subject of subjects) await follow(subject, about);
  const isOutdone = (entry: Found): boolean => {
    const worst = DESTRUCTIVE.find((fate) => found.has(keyOf({ ...entry, fate })));
    return worst !== undefined && worst !== entry.fate;
  };
  return [...found.values()].filter((entry) => !isOutdone(entry));
}

function keyOf({ kind, id, fate }: Found): string {
  return `${kind} ${id} ${fate}`;
}

/** Every row that follows from a private site must stay as private as the site. */
function aboutOf([on, subject]: Subject): Pick<Dependent, 'agent' | 'site'> {
  if (on === 'agents' || on === 'agent-reset' || on === 'agent-tokens') return { agent: subject };
  if ('domains' in subject) return { site: subject };
  return 'site' in subject ? subject : {};
}

export function describeImpact(by: Member, found: Found[]): Impact {
  const groups = new Map<string, DependentGroup>();
  for (const { kind, fate, count, name, holderId } of found) {
    const allowed = holderId === undefined || !DESTRUCTIVE.includes(fate) || mayEdit(by, { creatorId: holderId ?? '' });
    const key = `${kind} ${fate} ${allowed}`;
    const group = groups.get(key) ?? { kind, fate, count: 0, names: [], allowed };
    group.count += count;
    if (name && group.names.length < NAMES_SHOWN) group.names.push(name);
    groups.set(key, group);
  }
  const rank = ({ kind }: DependentGroup): number => DependentKind.options.indexOf(kind);
  const dependents = [...groups.values()].sort((a, b) => rank(a) - rank(b));
  const others = dependents.filter(({ allowed }) => !allowed).map(groupInWords);
  const refusal = `That would take with it what is not yours (${others.join('; ')}). Ask an admin to do it.`;
  return { dependents, refusal: others.length > 0 ? refusal : null };
}
