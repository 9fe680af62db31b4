import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Context } from '../../cli/action.ts';
import { describeAudit } from '../../cli/commands/audit.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { startGateway } from '../gateway.ts';
import { readSettings } from '../settings.ts';
import { playScenes, type Report } from './scenes.ts';
import { type Shop, startShop } from './shop.ts';

/** Does the main job for real, with a shop and a gateway that exist only for this command. */
export async function demo({ show }: Context): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'keyporter-demo-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true })).once('SIGINT', () => process.exit(130));
  const shop = await startShop();
  // Of the user's settings only the path of Chromium is taken: their home, key and database stay out of it.
  const env = { KEYPORTER_HOME: home, KEYPORTER_BROWSER: process.env.KEYPORTER_BROWSER, KEYPORTER_LOG_LEVEL: 'error' };
  const gateway = await startGateway(readSettings(env, { port: 0, allowPrivate: shop.host }));
  try {
    const report = await playScenes(gateway, shop);
    checkNothingLeaked(report, shop);
    show(report, narrate(report));
  } finally {
    await gateway.close();
    await shop.close();
  }
}

function checkNothingLeaked(report: Report, { login, sessions }: Shop): void {
  const shown = JSON.stringify(report);
  if ([login.password, ...sessions].some((secret) => shown.includes(secret))) {
    throw new KeyporterError('internal', "A secret of the demo's shop reached the agent. Please report this.");
  }
}

function narrate({ first, second, refused, held, saved, repeated, statuses, signIns, audit }: Report): string {
  const quote = (text: string): string => text.replace(/^(?=.)/gm, '    ');
  return [
    'A shop with a login and a throwaway gateway ran on this machine. The gateway held the password,\n' +
      'and the agent "assistant" was granted the pages under /orders, and told to ask before any change.',
    `1. The agent asked for ${first.url}. Chromium signed in, and after ${first.ms} ms the agent saw:`,
    quote(first.text),
    `2. It asked for ${second.url}. That was a plain GET with the stored session, and took ${second.ms} ms:`,
    quote(second.text),
    `3. It asked for ${refused.url}, which its grant does not cover:`,
    quote(refused.text),
    `4. In the browser it set ${held.url} to shipped, and pressed Save. The order stayed ${statuses.held}:`,
    quote(held.text),
    `5. The owner allowed that one write, and the order was ${statuses.allowed}. The agent kept its steps:`,
    quote(saved.text),
    '6. The owner left the agent only reading and that procedure.\n' +
      `   One call and ${repeated.ms} ms later, ${repeated.url} was ${statuses.repeated} too:`,
    quote(repeated.text),
    '7. The audit log:',
    quote(describeAudit(audit)),
    `Sign-ins at the shop: ${signIns}. Neither the password nor the session cookie is in anything above.\n` +
      'For your own sites, run `keyporter serve` and then `keyporter site add URL`.',
  ].join('\n\n');
}
