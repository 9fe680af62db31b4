import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { serve } from '../../support/http.ts';

export const LOGIN = { username: 'amy', password: 'correct-horse-battery' };
export const NAV = '<nav><a href=/home>Home</a> <a href=/billing>Billing</a> <a href=/logout>Log out</a></nav>';
export const FORM =
  '<form method=post><label>Password <input type=password name=p></label><button>Confirm</button></form>';
export const PROMPT = `${NAV}<h1>Confirm access</h1>${FORM}`;
export const FRAMED = `${NAV}<h1>One moment</h1><iframe src=/frame></iframe>`;

/** A page whose button makes this request, after a dialog for the password if the site wants one. */
const withDialog = (send: string) => `${NAV}<h1>Projects</h1><table><tr><th>Name<tr><td>Apollo</table><p id=out></p>
  <button onclick=go()>Go ahead</button><div id=box></div><script>
  const post = (path, body) => fetch(path, { method: 'POST', body: new URLSearchParams(body) });
  const go = () => { box.innerHTML = '<div style="position:fixed;inset:0;background:#ccc;padding:30vh">Bitte erneut eingeben <input id=pass type=password placeholder=Kennwort> <button onclick=send()>Weiter</button></div>' };
  const send = async () => { const reply = await (${send}); box.innerHTML = ''; out.innerText = await reply.text() };
  </script>`;

/** A site that wants the password again for `/billing` and for a refund, which it then carries out by itself. */
export async function sudoSite({ prompt = PROMPT, isInPlace = false, provider = '' } = {}) {
  const sessions = new Map<string, { isElevated: boolean; pending?: string }>();
  const state = { password: LOGIN.password, signIns: 0, confirmations: [] as string[], deeds: [] as string[] };
  const server = await serve(({ method, url, headers, body }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://site');
    const sent = new URLSearchParams(body);
    const redirect = (location: string) => response.writeHead(302, { location }).end();
    const session = sessions.get(/sid=([\w-]+)/.exec(headers.cookie ?? '')?.[1] ?? '');
    if (pathname === '/login') {
      if (method === 'GET' || (++state.signIns && sent.get('p') !== state.password))
        return response.end(
          '<form method=post><input name=u placeholder=Username><input type=password name=p><button>Log in</button></form>',
        );
      const id = randomUUID();
      sessions.set(id, { isElevated: false });
      response.setHeader('set-cookie', `sid=${id}; Path=/`);
      return redirect('/home');
    }
    if (!session) return redirect('/login');
    const secret = sent.get('p') ?? sent.get('otp');
    if (secret !== null && sent.get('u') !== '') {
      state.confirmations.push(secret);
      if (secret !== state.password && !/^\d{6}$/.test(secret))
        return response.end(`${prompt}<p class=error>Incorrect password.</p>`);
      session.isElevated = true;
      if (session.pending) state.deeds.push(session.pending);
      if (session.pending) return response.end(`${NAV}<h1>Refunded</h1>`);
      if (!pathname.startsWith('/api/')) return redirect(searchParams.get('next') ?? pathname);
      if (pathname === '/api/sudo') return response.end('ok');
    }
    if (method === 'POST' && pathname === '/orders/7/refund' && !session.isElevated) {
      session.pending = pathname;
      return redirect('/sudo');
    }
    if (method === 'POST') return response.end(`Did ${pathname} ${state.deeds.push(pathname)}`);
    const isGuarded = pathname === '/billing' || pathname === '/export.csv';
    if (pathname === '/sudo' || (isGuarded && isInPlace && !session.isElevated)) return response.end(prompt);
    if (isGuarded && !session.isElevated) return redirect(`/sudo?next=${pathname}`);
    if (pathname === '/federated') return redirect(`${provider}/authorize?prompt=login`);
    if (pathname === '/export.csv') {
      response.writeHead(200, { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=export.csv' });
      return response.end('invoice,amount\nINVOICE-7,12\n');
    }
    const pages: Record<string, string> = {
      '/billing': `${NAV}<h1>Billing</h1><p>INVOICE-7</p>`,
      '/frame': FORM.replace('post>', 'post action=/billing target=_top>Log in again <input name=u placeholder=User>'),
      '/margin': `${FRAMED}<table><tr><th>Name<tr><td>Apollo</table>`,
      '/order': `${NAV}<form method=post action=/orders/7/refund><button>Go ahead</button></form>`,
      '/then': withDialog("post('/api/sudo', { p: pass.value }).then(() => post('/api/projects/7/archive', {}))"),
      '/along': withDialog("post('/api/projects/7/archive', { p: pass.value })"),
      '/key': withDialog("post('/api/sudo', { p: pass.value }).then(() => post('/api/user/tokens', {}))"),
    };
    return response.end(pages[pathname] ?? `${NAV}<h1>Home</h1><p>WELCOME</p>`);
  });
  onTestFinished(() => void server.close());
  return Object.assign(state, { url: server.url, sessions });
}
