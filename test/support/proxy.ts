import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, connect, type Socket } from 'node:net';

export const PROXY_LOGIN = { user: 'CORP\\gateway', password: 'pr0xy p@ss/#?%w0rd' };
const BASIC = Buffer.from(`${PROXY_LOGIN.user}:${PROXY_LOGIN.password}`).toString('base64');
/** Every form in which the password could leak. */
export const PROXY_SECRETS = [PROXY_LOGIN.password, encodeURIComponent(PROXY_LOGIN.password), BASIC];

/**
 * A stand-in for a company's proxy, after RFC 9110 and Squid. It wants a Basic login, and tunnels every CONNECT to that
 * port of loopback, whatever the host. Its error pages quote the request, as Squid's do, and hold a sign-in form.
 */
export async function startProxy(tls?: { key: string; cert: string }) {
  const asked: string[] = [];
  /** The hosts for which it was sent a login and answered 407. */
  const rejected: string[] = [];
  const sockets = new Set<Socket>();
  const state = { answer: (_authority: string): number | 'hang' | 'garbage' | undefined => undefined, scheme: 'Basic' };
  const server = tls ? createSecureServer(tls) : createServer();
  server.on('request', (_request, response) => response.writeHead(405).end());
  server.on('connect', ({ url = '', headers }: IncomingMessage, client: Socket) => {
    sockets.add(client.on('error', () => client.destroy()));
    asked.push(url);
    const isKnown = state.scheme === 'Basic' && headers['proxy-authorization'] === `Basic ${BASIC}`;
    const answer = isKnown ? state.answer(url) : 407;
    if (answer === 407 && headers['proxy-authorization']) rejected.push(url);
    if (answer === 'hang') return;
    if (answer === 'garbage') return void client.end('SSH-2.0-OpenSSH\r\n');
    if (answer) {
      const page = `<h1>Proxy page</h1>${headers['proxy-authorization']}<form><input type="password"></form>`;
      const head = `HTTP/1.1 ${answer} No\r\nProxy-Authenticate: ${state.scheme} realm="corp"\r\nContent-Type: text/html`;
      return void client.end(`${head}\r\nContent-Length: ${page.length}\r\n\r\n${page}`);
    }
    const site = connect({ host: '127.0.0.1', port: Number(url.split(':').at(-1)), noDelay: true }, () => {
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      client.pipe(site).pipe(client);
    });
    site.on('error', () => client.end('HTTP/1.1 503 Service Unavailable\r\n\r\n'));
    client.on('close', () => site.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const login = [PROXY_LOGIN.user, PROXY_LOGIN.password].map(encodeURIComponent).join(':');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    host,
    url: `${tls ? 'https' : 'http'}://${login}@${host}`,
    asked,
    rejected,
    state,
    cut,
    close() {
      cut();
      server.close();
    },
  };
}
