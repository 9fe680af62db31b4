import type { DependentGroup, DependentKind, Fate, Impact } from '../contract/api/impact.ts';

/** For one, and for several where an s does not make that. */
const NOUNS: Record<DependentKind, [string, string?]> = {
  member: ['member'],
  agent: ['agent'],
  site: ['site'],
  channel: ['channel'],
  schedule: ['schedule'],
  persona: ['persona'],
  procedure: ['procedure'],
  model: ['model provider'],
  'mcp-server': ['MCP server'],
  login: ['login'],
  session: ['session'],
  grant: ['grant'],
  token: ['token'],
  invitation: ['invitation'],
  identity: ['linked identity', 'linked identities'],
  address: ['e-mail address with its mail', 'e-mail addresses with their mail'],
  account: ['password for a website', 'passwords for websites'],
  'write-kind': ['marked or allowed kind of write', 'marked or allowed kinds of write'],
  request: ['open request'],
  conversation: ['conversation'],
  run: ['run'],
  file: ['file'],
  'browser-state': ['set of cookies from browsing', 'sets of cookies from browsing'],
};

const HEADINGS: Record<Fate, string> = {
  deleted: 'Deleted',
  paused: 'Paused',
  stopped: 'Stopped',
  'signed-out': 'Signed out',
  'cut-off': 'Will lose something that they use',
  'passed-on': 'Passed to an admin',
  kept: 'Left unchanged',
};

/** "3 agents: helper, reports and 1 more". */
export function groupInWords({ kind, count, names }: Pick<DependentGroup, 'kind' | 'count' | 'names'>): string {
  const [one, several = `${one}s`] = NOUNS[kind];
  const counted = `${count.toLocaleString('en')} ${count === 1 ? one : several}`;
  const more = count > names.length ? ` and ${count - names.length} more` : '';
  return names.length > 0 ? `${counted}: ${names.join(', ')}${more}` : counted;
}

/** What becomes of the dependents, under one heading for each fate. */
export function impactInWords({ dependents }: Impact): { heading: string; lines: string[] }[] {
  const lineOf = (group: DependentGroup): string => groupInWords(group) + (group.allowed ? '' : ' (not yours)');
  return Object.entries(HEADINGS)
    .map(([fate, heading]) => ({ heading, lines: dependents.filter((group) => group.fate === fate).map(lineOf) }))
    .filter(({ lines }) => lines.length > 0);
}
