import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { useBrowsers } from '../../support/browser.ts';
import { admit, answer, checking, FIELDS, form, type Route, run, sendByScript, site } from './site.ts';
import { signInAt } from './task.ts';

const browsers = useBrowsers();
const CODE = '493817';
const ONE_BOX = form('<label>Authentication code <input name="c"></label><button>Verify</button>', '/code');
const codeOf = (body: string) => new URLSearchParams(body).getAll('c').join('');
const checkingCode: Route = (visit) =>
  run(codeOf(visit.request.body) === CODE ? admit() : `<p class="error">Invalid code.</p>${ONE_BOX}`, visit);

async function attempt(routes: Record<string, Route>, codes = [CODE]) {
  const server = await site({ '/code': checkingCode, ...routes });
  const hints: unknown[] = [];
  const nextCode = async (hint: unknown) => new Secret(codes[hints.push(hint) - 1] ?? '000000');
  const result = await signInAt(await browsers.open([server]), `${server.url}/private`, { nextCode });
  return { result, hints, sent: server.seen.map(({ body }) => codeOf(body)).filter(Boolean) };
}

const boxes = (attributes: string, rest = '') => form(`<input name="c" ${attributes}>`.repeat(6) + rest, '/code');

test.each([
  ['one box', ONE_BOX],
  ['one box beside an offer of an SMS', `${ONE_BOX}<a href="/sms">Use SMS instead</a>`],
  ['one box in an unknown language', form('<input name="c" inputmode="numeric"><button>Ⴂ</button>', '/code')],
  [
    'one masked box',
    form('<input name="c" type="password" placeholder="One-time password"><button>Go</button>', '/code'),
  ],
  ['six boxes and a button', boxes('maxlength="1"', '<button>Go</button>')],
  [
    'six narrow boxes that send themselves',
    boxes('style="width:30px" oninput="nextSibling ? nextSibling.focus() : form.submit()"'),
  ],
  [
    'six boxes that read keys',
    boxes('maxlength="1" onkeydown="value = event.key; return false"', '<button>Go</button>'),
  ],
])('a code goes into %s, once', async (_, page) => {
  const { result, sent } = await attempt({ '/session': checking(page) });
  expect(result.outcome).toBe('signed_in');
  expect(sent).toEqual([CODE]);
});

test('the number of boxes is passed on', async () => {
  expect((await attempt({ '/session': boxes('maxlength="1"', '<button>Go</button>') })).hints).toEqual([{ digits: 6 }]);
});

test('a code in the same form as the password', async () => {
  const page = form(`${FIELDS}<input name="c" autocomplete="one-time-code"><button>Log in</button>`);
  expect((await attempt({ '/login': page, '/session': checking(checkingCode) })).result.outcome).toBe('signed_in');
});

test('a code field that appears under the password', async () => {
  const { result } = await attempt({
    '/login':
      form(`${FIELDS}<input id="c" name="c" placeholder="2FA code" hidden><button>Log in</button>`) +
      sendByScript("response.ok ? location.href = '/private' : c.hidden = false"),
    '/session': checking((visit) => run(visit.fields.get('c') ? checkingCode : answer(401, ''), visit)),
  });
  expect(result.outcome).toBe('signed_in');
});

test('a code that someone has just used is followed by one more', async () => {
  expect((await attempt({ '/session': ONE_BOX }, ['111111', CODE])).result.outcome).toBe('signed_in');
});

test('two refused codes end the attempt, and do not blame the password', async () => {
  const { result, sent } = await attempt({ '/session': ONE_BOX }, []);
  expect(result).toMatchObject({ outcome: 'code_needed', detail: 'Invalid code.' });
  expect(sent).toHaveLength(2);
});

test('a refused code that leads back to the password form does not blame the password', async () => {
  const { result } = await attempt({ '/session': ONE_BOX, '/code': `<p class="error">Login failed.</p>${form()}` });
  expect(result.outcome).toBe('code_needed');
});

test('a seed’s code is not tried where one was sent by SMS', async () => {
  const { result, hints } = await attempt({ '/session': `<p>We sent a text message to your phone.</p>${ONE_BOX}` });
  expect(result.outcome).toBe('code_needed');
  expect(hints).toEqual([]);
});

test.each([
  ['a security key', '<p>Touch your security key.</p>'],
  ['an SMS', `<p>We sent you a code.</p>${ONE_BOX.replace('/code', '/sms')}`],
])('the authenticator app is chosen over %s', async (_, page) => {
  const { result } = await attempt({
    '/session': `${page}<a href="/ways">Try another way</a>`,
    '/ways':
      '<a href="/sms">Text me a code</a><a href="/backup">Use a recovery code</a><a href="/app">Use your authenticator app</a>',
    '/app': ONE_BOX,
  });
  expect(result.outcome).toBe('signed_in');
});
