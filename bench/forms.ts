import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import type { NeededField } from '../src/contract/api/sites.ts';
import { Secret } from '../src/contract/secret.ts';
import { Redactor } from '../src/core/redact/redactor.ts';
import type { Filling } from './page/form-recorder.ts';
import { type OneSite, openOneSite } from './sandbox.ts';

const { pageScript } = await import('../src/engines/chromium/frame.ts');
const { inspectPage } = await import('../src/engines/sign-in/inspect.ts');
const { signIn } = await import('../src/engines/sign-in/sign-in.ts');
const { default: recorderSource } = await import('./page/form-recorder.ts?script');
const recorder = pageScript<typeof import('./page/form-recorder.ts')>(recorderSource);

const USERNAME = 'alice@example.test';
const PASSWORD = '#correct horse';

/** The lists hold the `data-n` numbers of the right elements. An empty list accepts any. */
interface Sample {
  id: string;
  html: string;
  username: number[];
  password: number[];
  submit: number[];
}

/** A site that has one page. */
interface Sandbox extends OneSite {
  show(html: string): Promise<void>;
  onFilling?(filling: Filling): void;
}

async function openSandbox(): Promise<Sandbox> {
  let page = '';
  const site = await openOneSite(({ url, body }, response) => {
    if (url === '/filling') sandbox.onFilling?.(JSON.parse(body));
    response.end(url === '/' ? page : '');
  });
  const show = (html: string): Promise<void> => {
    page = `<!doctype html>${html}`;
    return site.browser.tab.goto(site.url);
  };
  const sandbox: Sandbox = { ...site, show };
  return sandbox;
}

/** Runs a whole sign-in, up to the press that would send the form. Further fields are given once it has asked for them. */
async function fill(
  sandbox: Sandbox,
  sample: Sample,
  asked: NeededField[] = [],
): Promise<Filling & { captcha: boolean; asked: boolean }> {
  const { browser, url } = sandbox;
  const stop = new AbortController();
  let filling: Filling = {};
  sandbox.onFilling = (told) => {
    filling = { ...filling, ...told };
    if (told.pressed) stop.abort();
  };
  await sandbox.show(`<script>(${recorderSource}).record('${USERNAME}', '${PASSWORD}')</script>${sample.html}`);
  const values = asked.map(({ label, kind, options }) => [
    label,
    kind === 'tick' || new Secret(options?.[0] ?? '1234'),
  ]);
  const result = await signIn(browser, {
    url,
    siteUrl: url,
    signInUrl: url,
    login: { username: USERNAME, password: new Secret(PASSWORD), fields: Object.fromEntries(values) },
    inside: ({ origin }) => origin === url.origin,
    signInOrigins: [],
    mayReceivePassword: (origin) => origin === url.origin,
    maySendPassword: (origin) => origin === url.origin,
    beforeSubmit: async () => undefined,
    redactor: new Redactor(),
    signal: stop.signal,
  }).catch((error) => (stop.signal.aborted ? undefined : Promise.reject(error)));
  if (result?.outcome === 'field_needed' && asked.length === 0) return fill(sandbox, sample, result.fields);
  return { ...filling, captcha: result?.outcome === 'captcha', asked: asked.length > 0 };
}

/** A form with a CAPTCHA is filled and rightly not sent. */
function isRight(sample: Sample, { username, password, pressed, captcha }: Filling & { captcha?: boolean }): boolean {
  const among = (right: number[], ...chosen: (number | undefined)[]): boolean =>
    right.length === 0 || right.some((each) => chosen.includes(each));
  return (
    among(sample.username, username) &&
    among(sample.password, password) &&
    (captcha || among(sample.submit, ...(pressed ?? [])))
  );
}

async function printForms(sandbox: Sandbox, parts: Record<string, Sample[]>): Promise<void> {
  const missed: string[] = [];
  console.log(
    '| Forms | Count | Keyporter | Of those, stopped at a CAPTCHA | Of those, asked for a further field | Password in another kind of field | First boxes |',
  );
  console.log('|---|---|---|---|---|---|---|');
  for (const [name, samples] of Object.entries(parts)) {
    const count = { right: 0, captcha: 0, asked: 0, exposed: 0, naive: 0 };
    for (const sample of samples) {
      await sandbox.show(sample.html);
      count.naive += Number(isRight(sample, await sandbox.browser.tab.mainFrame.call(recorder, 'fillNaively')));
      const filling = await fill(sandbox, sample);
      const right = isRight(sample, filling);
      count.right += Number(right);
      count.captcha += Number(right && filling.captcha);
      count.asked += Number(right && filling.asked);
      count.exposed += Number(filling.exposed ?? false);
      if (!right) missed.push(sample.id);
    }
    const share = (right: number): string => `${right} (${((100 * right) / samples.length).toFixed(1)}%)`;
    console.log(
      `| ${name} | ${samples.length} | ${share(count.right)} | ${count.captcha} | ${count.asked} | ${count.exposed} | ${share(count.naive)} |`,
    );
  }
  console.log(`\nMissed: ${missed.join(', ') || 'none'}\n`);
}

async function printInspection(sandbox: Sandbox): Promise<void> {
  const row = (n: number): string =>
    `<tr><td><a href="/orders/${n}">Order ${n}</a><td>Customer ${n}<td>Paid<td>${n}.00`;
  const median = (times: number[]): string => (times.sort((a, b) => a - b)[times.length >> 1] ?? 0).toFixed(1);
  console.log('| Looking for a wall in a table of | First look, ms | Later looks, ms |\n|---|---|---|');
  for (const rows of [200, 2000]) {
    const times: [number[], number[]] = [[], []];
    for (let round = 0; round < 15; round++) {
      await sandbox.show(
        `<a href="/logout">Log out</a><table>${Array.from({ length: rows }, (_, n) => row(n)).join('')}</table>`,
      );
      await sandbox.browser.tab.settle();
      for (const list of times) {
        const start = performance.now();
        await inspectPage(sandbox.browser);
        list.push(performance.now() - start);
      }
    }
    console.log(`| ${rows} rows | ${times.map(median).join(' | ')} |`);
  }
}

/** Measures how many real sign-in forms are filled correctly. `data` holds `login-forms/forms.json.gz`. */
export async function run({ data }: { data?: string }): Promise<void> {
  const file = data && join(data, 'login-forms', 'forms.json.gz');
  const sandbox = await openSandbox();
  try {
    if (file && existsSync(file)) {
      const samples: Sample[] = JSON.parse(gunzipSync(readFileSync(file)).toString());
      await printForms(sandbox, {
        'Used for tuning': samples.filter((_, index) => index % 3 !== 2),
        'Kept aside': samples.filter((_, index) => index % 3 === 2),
      });
    } else console.log('No labelled forms were given, so filling is skipped.');
    await printInspection(sandbox);
  } finally {
    await sandbox.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run({ data: process.argv[2] });
