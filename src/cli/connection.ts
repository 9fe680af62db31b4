import { Client } from '../client/client.ts';
import { keyporterHome, type LocalGateway, readLocalGateway } from '../client/local-gateway.ts';
import { KeyporterError } from '../contract/errors.ts';
import { httpTransport } from './http-transport.ts';

const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Which gateway a command talks to, and as whom. */
export interface Connection {
  url: string;
  token: string;
}

/**
 * `--gateway` and KEYPORTER_TOKEN where given, and the gateway's owner-only file for the rest. The token in that file
 * goes only to the address in that file.
 */
export function findConnection(gateway: string | undefined, env: NodeJS.ProcessEnv): Connection {
  const home = keyporterHome(env);
  const local = readLocalGateway(home);
  const url = gateway === undefined ? local?.url : parseGateway(gateway);
  if (url === undefined) {
    throw new KeyporterError(
      'gateway_unreachable',
      `No gateway has started in ${home}. Start one with \`keyporter serve\`, or name one with --gateway URL.`,
    );
  }
  const token = givenToken(env) ?? (url === local?.url ? tokenOfRunning(local) : undefined);
  if (token === undefined) {
    throw new KeyporterError(
      'unauthenticated',
      `There is no token for ${url}. Put one of its tokens in KEYPORTER_TOKEN.`,
    );
  }
  return { url, token };
}

export function clientFor(connection: Connection): Client {
  return new Client({ ...connection, transport: httpTransport });
}

/** The value of KEYPORTER_TOKEN, if any. */
export function givenToken(env: NodeJS.ProcessEnv): string | undefined {
  const token = env.KEYPORTER_TOKEN?.trim() || undefined;
  if (token === undefined || /^[!-~]+$/.test(token)) return token;
  throw new KeyporterError('unauthenticated', 'KEYPORTER_TOKEN holds more than a token. Copy the token alone into it.');
}

/** Another user's program may have taken the port of a gateway that has stopped, and must not get its token. */
function tokenOfRunning({ url, token, pid }: LocalGateway): string {
  try {
    process.kill(pid, 0);
    return token;
  } catch {
    throw new KeyporterError(
      'gateway_unreachable',
      `The gateway at ${url} has stopped. Start it with \`keyporter serve\`.`,
    );
  }
}

function parseGateway(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new KeyporterError('invalid_url', '--gateway needs a whole URL, such as https://keyporter.example.com.');
  }
  if (url.username || url.password) {
    throw new KeyporterError('credentials_in_url', '--gateway has credentials in it. Use KEYPORTER_TOKEN instead.');
  }
  if (url.protocol === 'http:' && !LOOPBACK_HOST.test(url.hostname)) {
    throw new KeyporterError(
      'https_required',
      `A token sent to ${url.origin} would cross the network in clear. Use https://, or a tunnel to 127.0.0.1.`,
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}
