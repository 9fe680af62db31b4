import { encode } from 'gpt-tokenizer';
import type { App } from '../test/apps/app.ts';
import { startAgentBrowser } from './contenders/agent-browser.ts';
import type { Account, Contender } from './contenders/contender.ts';
import { startKeyporter } from './contenders/keyporter.ts';
import { withContenders } from './contenders/race.ts';
import { LINES, type Line, type LineName } from './line.ts';
import { median, printTable, type Row, ratio, takeTurns, timed } from './measure.ts';
import type { Options } from './options.ts';
import { withApp } from './real-app.ts';
import { djangoAccount, giteaAccount, query } from './real-tasks.ts';

interface Source {
  account: Account;
  paths: string[];
  /** What a digest of these pages holds only if they were read signed in. */
  proof: string;
}

interface Way {
  name: string;
  contender: Contender;
  /** Not timed. Gives what the result must hold. */
  prepare(): string[];
  read(): Promise<unknown>;
}

const ORDERS = '/admin/shop/order/';
const WHOLE = { max_tokens: 50_000 };
/** The peer's own sign-in does not get into DokuWiki. */
const STARTS = [startKeyporter, () => startAgentBrowser({ savedLogin: false })];

/** A digest of 18 pages of three applications, the next day's, and the sum of a column over three pages. */
export async function run({ lines, rounds = 5 }: Options): Promise<void> {
  const rows = await withApp('django-admin', (django) =>
    withApp('sso', (sso) =>
      withApp('dokuwiki', (wiki) =>
        withContenders<Contender, Row[]>(STARTS, async (contenders) => {
          const rows: Row[] = [];
          for (const line of lines)
            rows.push(...(await onLine(contenders, sourcesOf(django, sso, wiki), line, rounds)));
          return rows;
        }),
      ),
    ),
  );
  printTable(['Way', 'Line', 'ms', 'Our lead', 'Calls', 'Tokens'], rows);
}

function sourcesOf(django: App, sso: App, wiki: App): Source[] {
  const { username, password } = wiki;
  const form = { username: 'Username', password: 'Password', submit: 'Log In' };
  const plans = `/${sso.username}/plans`;
  const wikiPages = ['id=start', 'id=private:plans', 'id=wiki:welcome', 'id=wiki:dokuwiki', 'do=recent', 'do=index'];
  return [
    {
      account: djangoAccount(django),
      paths: [
        '/admin/',
        ...['', '?status__exact=pending', '?status__exact=refunded', '?q=Chen', '250/change/'].map((to) => ORDERS + to),
      ],
      proof: django.marker,
    },
    {
      account: giteaAccount(sso, plans),
      paths: ['/', '/notifications', ...['', '/issues', '/pulls', '/activity'].map((to) => plans + to)],
      proof: 'MARKER-gitea',
    },
    {
      account: { url: wiki.protectedUrl, signInUrl: wiki.loginUrl, login: { username, password }, form },
      paths: wikiPages.map((page) => `/doku.php?${page}`),
      proof: wiki.marker,
    },
  ];
}

async function onLine(contenders: Contender[], sources: Source[], name: LineName, rounds: number): Promise<Row[]> {
  const lines: Line[] = [];
  const urlsOf: string[][] = [];
  try {
    for (const contender of contenders) {
      const urls: string[] = [];
      for (const { account, paths } of sources) {
        const line = await LINES[name](account.url);
        lines.push(line);
        const url = line.reach(account.url);
        await contender.use({ ...account, url, signInUrl: line.reach(account.signInUrl) }, urls.length > 0);
        urls.push(...paths.map((path) => new URL(path, url).href));
      }
      urlsOf.push(urls);
    }
    const [ours, peer] = contenders.map((contender, at) => ({ contender, urls: urlsOf[at] })) as [Signed, Signed];
    const label = lines[0]?.label ?? name;
    return [
      ...(await compare(digestWays(ours, peer, sources), label, rounds)),
      ...(await compare(sumWays(ours, peer), label, rounds)),
    ];
  } finally {
    for (const line of lines) line.close();
  }
}

/** A contender with the addresses at which it reaches the 18 pages. */
interface Signed {
  contender: Contender;
  urls: string[];
}

async function readEach({ contender: { mcp } }: Signed, urls: string[]): Promise<void> {
  for (const url of urls) await mcp.call('agent_browser_open', { url }).then(() => mcp.call('agent_browser_read'));
}

function digestWays(ours: Signed, peer: Signed, sources: Source[]): Way[] {
  const { contender, urls } = ours;
  const fetch = (input: object): Promise<string> => contender.mcp.call('authenticated_fetch', { ...WHOLE, ...input });
  const prepare = (): string[] => sources.map(({ proof }) => proof);
  return [
    { name: '18 pages: agent-browser', contender: peer.contender, prepare, read: () => readEach(peer, peer.urls) },
    {
      name: 'Keyporter, a call for each',
      contender,
      prepare,
      async read() {
        for (const url of urls) await fetch({ url });
      },
    },
    { name: 'Keyporter, `urls`', contender, prepare, read: () => fetch({ urls }) },
    {
      name: 'Keyporter, `changes`, with three orders changed',
      contender,
      prepare() {
        const note = `changed${crypto.randomUUID().slice(0, 8)}`;
        query('django-admin', 'db.sqlite3', 'update shop_order set note = ? where id in (247, 248, 249)', note);
        return [note];
      },
      read: () => fetch({ urls, changes: true }),
    },
  ];
}

function sumWays(ours: Signed, peer: Signed): Way[] {
  const { contender } = ours;
  const at = ({ urls }: Signed, page: number): string => new URL(`${ORDERS}?p=${page}`, urls[0]).href;
  const pages = [1, 2, 3].map((page) => at(peer, page));
  const sum = "select rtrim(printf('%.2f', sum(total)), '0') as sum from shop_order";
  return [
    {
      name: '250 orders: agent-browser, to be added up',
      contender: peer.contender,
      prepare: () => ['47.13', '440.50'],
      read: () => readEach(peer, pages),
    },
    {
      name: 'Keyporter, `follow` and `sql`',
      contender,
      prepare: () => query<{ sum: string }>('django-admin', 'db.sqlite3', sum).map(({ sum }) => `| ${sum} |`),
      read: () =>
        contender.mcp.call('authenticated_fetch', { url: at(ours, 1), follow: 10, sql: 'select sum(Total) from t1' }),
    },
  ];
}

/** The peer comes first. */
async function compare(ways: Way[], line: string, rounds: number): Promise<Row[]> {
  const turns = ways.map(({ name, contender: { mcp }, prepare, read }) => async () => {
    const proofs = prepare();
    mcp.replies = [];
    const ms = await timed(read);
    const text = mcp.replies.join('\n');
    const missing = proofs.find((proof) => !text.includes(proof));
    if (missing) throw new Error(`${name}: "${missing}" is not in:\n${text.slice(0, 3000)}`);
    return { ms, calls: mcp.replies.length, text };
  });
  const results = await takeTurns(turns, rounds);
  const times = results.map((each) => median(each.map(({ ms }) => ms)));
  return ways.map(({ name }, at) => {
    const { calls = 0, text = '' } = results[at]?.at(-1) ?? {};
    const [ms = 0, peers = 0] = [times[at], times[0]];
    return [name, line, ms, at === 0 ? '' : ratio(ms, peers), calls, encode(text).length];
  });
}
