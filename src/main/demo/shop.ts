import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { makeOrders, ORDER_STATUSES, type Order } from './orders.ts';
import { orderPage, ordersPage, signInPage } from './shop-pages.ts';

export const SESSION_COOKIE = 'shop_session';
const CSRF_COOKIE = 'shop_csrf';
const COOKIE_OPTIONS = { httpOnly: true, sameSite: 'Lax' } as const;

interface ShopState {
  login: { username: string; password: string };
  orders: Order[];
  /** The values of the session cookie that are signed in. Clear it to end every session. */
  sessions: Set<string>;
  counts: { signIns: number; rejections: number };
}

export interface Shop extends ShopState {
  url: string;
  /** `127.0.0.1:port`, as `--allow-private` takes it. */
  host: string;
  close(): Promise<void>;
}

type ShopApp = Hono<{ Variables: { csrf: string } }>;

/**
 * A small shop on a free loopback port: `/login`, `/orders` and `/orders/1001`. The demo, tests and benchmarks use it.
 *
 * @example
 * const shop = await startShop({ rows: 200 });
 * await owner.call('POST /api/v1/sites', { body: { url: `${shop.url}/orders`, login: shop.login } });
 */
export async function startShop({ rows = 8, password = randomValue() } = {}): Promise<Shop> {
  const state: ShopState = {
    login: { username: 'backoffice', password },
    orders: makeOrders(rows),
    sessions: new Set(),
    counts: { signIns: 0, rejections: 0 },
  };
  const app: ShopApp = new Hono();
  checkForms(app);
  serveSignIn(app, state);
  serveOrders(app, state);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = (): Promise<void> => new Promise((resolve) => server.close(() => resolve()).closeAllConnections());
  return { ...state, url: `http://${host}`, host, close };
}

function checkForms(app: ShopApp): void {
  app.use(async (c, next) => {
    const known = getCookie(c, CSRF_COOKIE);
    const csrf = known ?? randomValue();
    if (!known) setCookie(c, CSRF_COOKIE, csrf, COOKIE_OPTIONS);
    if (c.req.method === 'POST' && (await c.req.parseBody()).csrf !== csrf) return c.text('Reload the form.', 403);
    c.set('csrf', csrf);
    return next();
  });
}

function serveSignIn(app: ShopApp, { login, sessions, counts }: ShopState): void {
  app.get('/login', (c) => c.html(signInPage(c.var.csrf, destination(c.req.query('next')))));
  app.post('/login', async (c) => {
    const { username, password, next } = await c.req.parseBody();
    if (username !== login.username || password !== login.password) {
      counts.rejections++;
      return c.html(signInPage(c.var.csrf, destination(next), true));
    }
    counts.signIns++;
    const session = randomValue();
    sessions.add(session);
    setCookie(c, SESSION_COOKIE, session, COOKIE_OPTIONS);
    return c.redirect(destination(next), 303);
  });
  app.post('/logout', (c) => {
    sessions.delete(deleteCookie(c, SESSION_COOKIE) ?? '');
    return c.redirect('/login', 303);
  });
}

function serveOrders(app: ShopApp, { orders, sessions }: ShopState): void {
  app.use(async (c, next) =>
    sessions.has(getCookie(c, SESSION_COOKIE) ?? '')
      ? next()
      : c.redirect(`/login?next=${encodeURIComponent(c.req.path)}`),
  );
  app.get('/', (c) => c.redirect('/orders'));
  app.get('/orders', (c) => c.html(ordersPage(c.var.csrf, orders)));
  app.on(['GET', 'POST'], '/orders/:id', async (c) => {
    const order = orders.find(({ id }) => String(id) === c.req.param('id'));
    if (!order) return c.notFound();
    if (c.req.method !== 'POST') return c.html(orderPage(c.var.csrf, order, c.req.query('saved') !== undefined));
    const { status } = await c.req.parseBody();
    order.status = ORDER_STATUSES.find((known) => known === status) ?? order.status;
    return c.redirect(`/orders/${order.id}?saved=1`, 303);
  });
}

function destination(next: unknown): string {
  return typeof next === 'string' && /^\/orders\/\d+$/.test(next) ? next : '/orders';
}

function randomValue(): string {
  return randomBytes(18).toString('base64url');
}
