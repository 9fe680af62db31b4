import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { keyporterHome } from '../../client/local-gateway.ts';
import type { Finding } from '../../contract/api/system.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { type Diagnosis, examine } from '../../contract/examine.ts';
import { LIMITS } from '../../contract/limits.ts';
import { action, type Context } from '../action.ts';
import { explain } from '../failure.ts';
import { columns, shellWord } from '../output.ts';

const OTHER_USERS = 0o077;

/** @param tryChromium Starts Chromium on this machine, for when no gateway is there to try it. */
export function addDoctorCommand(program: Command, tryChromium: Diagnosis): void {
  program
    .command('doctor')
    .description('check this installation, and say how to fix what is wrong')
    .action(action((context) => doctor(context, tryChromium)));
}

async function doctor(context: Context, tryChromium: Diagnosis): Promise<void> {
  const isLocal = context.options.gateway === undefined;
  const findings = [await examine('node', () => checkNode(process.versions.node))];
  if (isLocal) findings.push(await examine('home', () => checkHome(keyporterHome(process.env))));
  const gateway = await examine('gateway', () => checkGateway(context));
  findings.push(gateway);
  if (gateway.ok) findings.push(...(await context.client.call('GET /api/v1/doctor').catch(tokenFinding)));
  else if (isLocal) findings.push(await examine('chromium', tryChromium));
  context.show(findings, columns(findings.map(({ ok, name, detail }) => [ok ? 'ok' : 'FAIL', name, detail])));
  if (!findings.every(({ ok }) => ok)) process.exitCode = 1;
}

export function checkNode(version: string): string {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return version;
  throw new KeyporterError('invalid_setting', `Node ${version} is not supported. Install 20.19, or 22.12 or later.`);
}

function checkHome(home: string): string {
  if (!statSync(home, { throwIfNoEntry: false })) return `${home} will be made at the first start`;
  // Windows has access lists, and reports the same mode for everyone.
  if (process.platform === 'win32') return home;
  const paths = [home, ...readdirSync(home).map((name) => join(home, name))];
  const open = paths.filter((path) => (statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & OTHER_USERS);
  if (open.length === 0) return `${home}, for this user only`;
  throw new KeyporterError(
    'invalid_setting',
    `Other users have access. Run \`chmod go= ${open.map(shellWord).join(' ')}\`.`,
  );
}

async function checkGateway({ client }: Context): Promise<string> {
  const signal = AbortSignal.timeout(LIMITS.connectMs);
  const { version } = await client.call('GET /healthz', { signal }).catch((error: unknown) => {
    throw signal.aborted ? new KeyporterError('gateway_unreachable', `${client.url} hangs. Restart it.`) : error;
  });
  if (version) return `${client.url}, version ${version}`;
  throw new KeyporterError('gateway_unreachable', `${client.url} is not a Keyporter gateway. Check the address.`);
}

/** Only the owner may run the gateway's own checks, so `forbidden` shows that the token is good. */
function tokenFinding(error: unknown): Finding[] {
  const { code, message } = explain(error);
  const ok = code === 'forbidden';
  return [{ name: 'token', ok, detail: ok ? "accepted; the gateway's own checks need the owner's" : message }];
}
