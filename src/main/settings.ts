import { keyporterHome } from '../client/local-gateway.ts';
import { KeyporterError } from '../contract/errors.ts';
import { NEW_KEY_COMMAND } from '../contract/new-key.ts';
import { Secret } from '../contract/secret.ts';
import { type Opening, parseOpening } from '../core/policy/address.ts';
import { type ProxySetting, readProxySetting, unusedProxyNotice } from '../features/network/proxy-setting.ts';
import type { Webhook } from '../features/webhooks/deliver.ts';

/** The options of `serve`. Each can also be set as KEYPORTER_ and its name, such as KEYPORTER_ALLOW_PRIVATE. */
export type ServeFlags = Partial<Record<FlagName, string | number>>;
type FlagName = 'port' | 'smtpPort' | 'host' | 'publicUrl' | 'allowPrivate' | 'checkInterval' | 'maxBrowsers';

/** Everything that an operator can set. docs/reference.md lists it. */
export interface Settings {
  home: string;
  host: string;
  port: number | undefined;
  publicUrl: URL | undefined;
  smtpHost: string;
  smtpPort: number;
  inboxDomain: string;
  openings: Opening[];
  proxy: ProxySetting | undefined;
  /** Says so if the environment names a proxy that is not used. */
  proxyNotice: string | undefined;
  masterKey: Secret | undefined;
  masterKeyFile: string | undefined;
  masterKeyCommand: string | undefined;
  databaseUrl: Secret | undefined;
  /** Where the other nodes reach this one. */
  nodeUrl: URL | undefined;
  ownerToken: Secret | undefined;
  browser: string | undefined;
  maxBrowsers: number;
  /** 0 turns background checks off. */
  checkIntervalMs: number;
  runIdleMs: number;
  browserIdleMs: number;
  transcriptKeepMs: number;
  fileKeepMs: number;
  fileSpaceBytes: number;
  /** How long audit rows and ended runs are kept. For ever, if absent. */
  auditKeepMs: number | undefined;
  webhook: Webhook | undefined;
  logLevel: string;
  metricsToken: Secret | undefined;
  /** How long a stopping node fails its readiness check before it takes no more calls. */
  drainMs: number;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];
const SHORTEST_OWNER_TOKEN = 16;

/** Reads and checks the settings, so that a mistake stops the gateway at once and says what is wrong. */
export function readSettings(env: NodeJS.ProcessEnv, flags: ServeFlags = {}): Settings {
  const text = (name: string, flag?: string | number): string | undefined =>
    flag === undefined ? env[`KEYPORTER_${name}`] || undefined : String(flag);
  const read = <T>(name: string, flag: string | number | undefined, kind: Kind<T>): T | undefined => {
    const given = text(name, flag);
    const value = given === undefined ? undefined : kind.parse(given.trim());
    if (given === undefined || value !== undefined) return value;
    const source = flag === undefined ? `KEYPORTER_${name}` : `--${name.toLowerCase().replaceAll('_', '-')}`;
    throw new KeyporterError('invalid_setting', `${source} must be ${kind.wanted}. Correct it and start again.`);
  };
  const webhookUrl = read('WEBHOOK_URL', undefined, WEB_URL);
  return {
    home: keyporterHome(env),
    host: text('HOST', flags.host) ?? '127.0.0.1',
    port: read('PORT', flags.port, wholeNumber(0, 65_535)),
    publicUrl: read('PUBLIC_URL', flags.publicUrl, ORIGIN),
    smtpHost: text('SMTP_HOST') ?? '127.0.0.1',
    smtpPort: read('SMTP_PORT', flags.smtpPort, wholeNumber(0, 65_535)) ?? 2525,
    inboxDomain: read('INBOX_DOMAIN', undefined, DOMAIN) ?? 'inbox.keyporter.test',
    openings: read('ALLOW_PRIVATE', flags.allowPrivate, OPENINGS) ?? [],
    proxy: readProxySetting(env),
    proxyNotice: unusedProxyNotice(env),
    masterKey: read('MASTER_KEY', undefined, SECRET),
    masterKeyFile: text('MASTER_KEY_FILE'),
    masterKeyCommand: text('MASTER_KEY_COMMAND'),
    databaseUrl: read('DATABASE_URL', undefined, POSTGRES_URL),
    nodeUrl: read('NODE_URL', undefined, ORIGIN),
    ownerToken: read('OWNER_TOKEN', undefined, TOKEN),
    browser: text('BROWSER'),
    maxBrowsers: read('MAX_BROWSERS', flags.maxBrowsers, wholeNumber(1, 1000)) ?? 32,
    checkIntervalMs: read('CHECK_INTERVAL', flags.checkInterval, DURATION) ?? 30 * 60_000,
    runIdleMs: read('RUN_IDLE', undefined, DURATION) ?? 15 * 60_000,
    browserIdleMs: read('BROWSER_IDLE', undefined, DURATION) ?? 5 * 60_000,
    transcriptKeepMs: read('TRANSCRIPT_KEEP', undefined, DURATION) ?? 30 * 86_400_000,
    fileKeepMs: read('FILE_KEEP', undefined, FILE_TIME) ?? 7 * 86_400_000,
    fileSpaceBytes: (read('FILE_SPACE', undefined, MEGABYTES) ?? 1024) * 2 ** 20,
    auditKeepMs: read('AUDIT_KEEP', undefined, SOME_TIME),
    webhook: webhookUrl && { url: webhookUrl, secret: read('WEBHOOK_SECRET', undefined, SECRET) },
    logLevel: read('LOG_LEVEL', undefined, LOG_LEVEL) ?? 'info',
    metricsToken: read('METRICS_TOKEN', undefined, TOKEN),
    drainMs: read('DRAIN', undefined, DURATION) ?? (text('DATABASE_URL') ? 5000 : 0),
  };
}

interface Kind<T> {
  wanted: string;
  parse(text: string): T | undefined;
}

function wholeNumber(least: number, most: number): Kind<number> {
  return {
    wanted: `a whole number from ${least} to ${most}`,
    parse: (text) => (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined),
  };
}

const DURATION: Kind<number> = {
  wanted: 'a time such as 90s, 30m, 12h or 7d, or 0',
  parse(text) {
    const [, count, unit = ''] = /^(\d+(?:\.\d+)?)(ms|[smhd])$/.exec(text) ?? [];
    if (count === undefined) return text === '0' ? 0 : undefined;
    // Dates end somewhere, and a time of many centuries means for ever.
    return Math.min(Number(count) * (UNIT_MS[unit] ?? 0), Date.now());
  },
};

const SOME_TIME: Kind<number> = {
  wanted: 'a time such as 12h or 90d, or unset to keep everything',
  parse: (text) => DURATION.parse(text) || undefined,
};

const FILE_TIME: Kind<number> = { ...SOME_TIME, wanted: 'a time such as 12h or 7d' };

const MEGABYTES: Kind<number> = { ...wholeNumber(1, 2 ** 30), wanted: 'a number of megabytes, such as 1024' };

const WEB_URL: Kind<URL> = {
  wanted: 'an http:// or https:// URL',
  parse: (text) => (/^https?:\/\//i.test(text) && URL.parse(text)) || undefined,
};

const ORIGIN: Kind<URL> = {
  wanted: 'an http:// or https:// address with no path',
  parse: (text) => (WEB_URL.parse(text)?.pathname === '/' ? new URL(text) : undefined),
};

const DOMAIN: Kind<string> = {
  wanted: 'a domain name, such as inbox.example.com',
  parse: (text) => (/^[a-z\d-]+(?:\.[a-z\d-]+)+$/i.test(text) ? text.toLowerCase() : undefined),
};

const OPENINGS: Kind<Opening[]> = {
  wanted: 'a list of host:port, hosts or ranges such as 10.0.0.0/8, separated by commas',
  parse(text) {
    try {
      return (text.match(/[^,\s]+/g) ?? []).map(parseOpening);
    } catch {
      return undefined;
    }
  },
};

const SECRET: Kind<Secret> = { wanted: 'text', parse: (text) => new Secret(text) };

const POSTGRES_URL: Kind<Secret> = {
  wanted: 'a postgres:// URL',
  parse: (text) => (/^postgres(?:ql)?:\/\//.test(text) ? new Secret(text) : undefined),
};

const TOKEN: Kind<Secret> = {
  wanted: `at least ${SHORTEST_OWNER_TOKEN} characters with no spaces, such as the output of \`${NEW_KEY_COMMAND}\``,
  parse: (text) => (text.length >= SHORTEST_OWNER_TOKEN && /^[!-~]+$/.test(text) ? new Secret(text) : undefined),
};

const LOG_LEVEL: Kind<string> = {
  wanted: `one of ${LOG_LEVELS.join(', ')}`,
  parse: (text) => LOG_LEVELS.find((level) => level === text),
};
