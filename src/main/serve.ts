import type { Command } from 'commander';
import { gatewayCommand } from '../cli/own-command.ts';
import { withOwnCommand } from '../client/own-command.ts';
import { authorityOf } from '../core/policy/url.ts';
import type { Gateway } from './gateway.ts';
import type { ServeFlags } from './settings.ts';

const ANOTHER_LINK = 'The link below works once. `keyporter member link` makes another.';

/** Declares `keyporter serve`. The gateway's code is loaded only when it runs, so other commands start quickly. */
export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('run the gateway')
    .option('--port <port>', 'the HTTP port (default: 8740, or 8787 for data from version 0.1)')
    .option('--smtp-port <port>', 'the port on which runs receive mail (default: 2525)')
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--public-url <url>', 'the address that people use, when behind a proxy')
    .option('--allow-private <list>', 'private hosts or ranges that sites may be on: host:port,cidr,...', joinLists)
    .option('--check-interval <time>', 'how often each session is checked, or 0 for never (default: 30m)')
    .option('--max-browsers <count>', 'how many browsers may be open at once (default: 32)')
    .action((_options, command: Command) => serve(command.optsWithGlobals()));
}

function joinLists(value: string, earlier: string | undefined): string {
  return earlier ? `${earlier},${value}` : value;
}

async function serve(flags: ServeFlags & { json?: boolean }): Promise<void> {
  const [{ readSettings }, { startGateway }] = await Promise.all([import('./settings.ts'), import('./gateway.ts')]);
  const settings = readSettings(process.env, flags);
  const gateway = await startGateway(settings, { ownCommand: gatewayCommand });
  superviseProcess(gateway);
  const { url, mail } = gateway;
  const link = await gateway.consoleLink();
  const { proxy, proxyNotice } = settings;
  const greeting = [
    `Keyporter is listening on ${url}, with its data in ${settings.home}.`,
    mail.notice,
    proxy ? `It connects through the proxy ${authorityOf(proxy.at)}, which ${proxy.source} names.` : proxyNotice,
    withOwnCommand(ANOTHER_LINK, gatewayCommand),
    `Open the console: ${link}`,
  ]
    .filter(Boolean)
    .join('\n');
  console.log(
    flags.json ? JSON.stringify({ url, console: link, smtpPort: mail.port ?? null, home: settings.home }) : greeting,
  );
}

/** Keeps the process up through stray faults, and stops it in order at a signal. A second signal stops it at once. */
function superviseProcess({ parts, drain, close }: Gateway): void {
  const { log } = parts;
  // One caller's fault must not end every other caller's browser. Rejections that nobody handles arrive here too.
  process.on('uncaughtException', (err, origin) => log.error({ err, origin }, 'stray fault'));
  // A log that cannot be written would otherwise be a fault to log, for ever.
  process.stderr.on('error', () => undefined);
  const stop = async (signal: NodeJS.Signals): Promise<void> => {
    if (parts.stopping.aborted) process.exit(1);
    log.info({ signal }, 'stopping');
    try {
      await drain();
      await close();
      log.info('stopped');
    } catch (err) {
      log.error({ err }, 'stopping failed');
      process.exitCode = 1;
    }
    process.exit();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
}
