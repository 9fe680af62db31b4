import { once } from 'node:events';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { ImportReport, Site } from '../../contract/api/sites.ts';
import { type Captured, isEmptyCapture, NOTHING_STORED, whyNotSaved } from '../../contract/capture.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { LACKS_RECORDS } from '../../contract/session.ts';
import { action, type Context } from '../action.ts';
import { note, shellWord } from '../output.ts';
import { runnable } from '../own-command.ts';
import { type AddressRules, type CaptureTarget, prepareTarget } from './site-capture-target.ts';
import { type NewSiteOptions, withGrants, withSettings } from './site-settings.ts';

/** A visible browser with a throwaway profile. */
export interface CaptureWindow extends AddressRules {
  showUntilClosed(url: string): Promise<void>;
  /** What it holds inside these domains. */
  read(domains: string[]): Promise<Captured>;
  close(): Promise<void>;
}

export type OpenWindow = () => Promise<CaptureWindow>;

const INTERRUPTIONS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function addCaptureCommand(site: Command, openWindow: OpenWindow): void {
  withGrants(withSettings(site.command('capture <site-or-url>')))
    .description('sign in by hand in a throwaway Chrome window, and save the session')
    .action(action((context: Context<NewSiteOptions>, typed: string) => capture(context, typed, openWindow)));
}

async function capture(
  { client, options, show }: Context<NewSiteOptions>,
  typed: string,
  openWindow: OpenWindow,
): Promise<void> {
  const interrupted = interruption();
  const window = await openWindow();
  try {
    const target = await prepareTarget(client, typed, options, window);
    const report = await Promise.race([signIn(client, window, target), interrupted]).catch(async (error: unknown) => {
      await window.close();
      await target
        .undo()
        .catch(() => note(runnable(`${target.site.name} could not be put back as it was. See \`keyporter site ls\`.`)));
      throw error;
    });
    const site = await target.finish();
    show({ ...report, site }, describe({ ...report, site }));
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
    note('Cancelled.');
    process.exit(error.exitCode);
  } finally {
    await window.close();
  }
}

class Interruption extends Error {
  exitCode = 0;
}

/** Rejects on Ctrl-C and its kin, which from now on leave time to clean up. */
function interruption(): Promise<never> {
  const interrupted = new Promise<never>((_, reject) => {
    for (const signal of INTERRUPTIONS) {
      process.once(signal, () =>
        reject(Object.assign(new Interruption(), { exitCode: 128 + constants.signals[signal] })),
      );
    }
  });
  interrupted.catch(() => undefined);
  return interrupted;
}

/** Saves on each Enter until the gateway takes the session, and one last time if the window is closed. */
async function signIn(client: Client, window: CaptureWindow, { site, startUrl }: CaptureTarget): Promise<ImportReport> {
  const keyboard = createInterface({ input: process.stdin, terminal: false });
  const closed = window.showUntilClosed(startUrl).then(() => 'closed');
  note(`Sign in to ${site.name} in the Chrome window, and go to a page that only you can see.`);
  note('Then press Enter here, or close the window, to save the session. Ctrl-C cancels.');
  try {
    for (;;) {
      const isLastTry = (await Promise.race([closed, once(keyboard, 'line')])) === 'closed';
      try {
        return await upload(client, site, await window.read(site.domains));
      } catch (error) {
        if (isLastTry || !(error instanceof KeyporterError)) throw error;
        note(`${runnable(error.message)}\nPress Enter to try again, or Ctrl-C to give up.`);
      }
    }
  } finally {
    keyboard.close();
    process.stdin.destroy();
  }
}

async function upload(client: Client, { id }: Site, captured: Captured): Promise<ImportReport> {
  if (isEmptyCapture(captured)) throw new KeyporterError('session_rejected', NOTHING_STORED);
  const body = Buffer.from(JSON.stringify(captured.state));
  return client.call('PUT /api/v1/sites/{id}/session', { id, body, query: { url: captured.url } }).catch((error) => {
    throw error instanceof KeyporterError ? new KeyporterError(error.code, whyNotSaved(error)) : error;
  });
}

function describe({ site, kept, verified, partial }: ImportReport): string {
  const name = shellWord(site.name);
  return [
    `Saved the session of ${site.name} (${site.id}): cookies ${kept.cookies}, origins with storage ${kept.origins}.`,
    ...(partial ? [LACKS_RECORDS] : []),
    verified
      ? 'The site accepts it.'
      : `It could not be tried. Run \`keyporter site capture ${name}\` again, and end on a page that needs the sign-in.`,
    site.agents.length > 0
      ? `Granted to ${site.agents.map((agent) => agent.name).join(', ')}.`
      : `Let an agent use it with \`keyporter grant add AGENT ${name}\`.`,
  ].join('\n');
}
