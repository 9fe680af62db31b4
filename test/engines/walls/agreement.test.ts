import { expect, test } from 'vitest';
import { inspectPage } from '../../../src/engines/sign-in/inspect.ts';
import type { PageFacts } from '../../../src/engines/walls/facts.ts';
import { isActionLink } from '../../../src/engines/writes/links.ts';
import { useBrowsers } from '../../support/browser.ts';
import { read } from '../readable/page.ts';
import { FIELDS, form, pages } from '../sign-in/site.ts';

type Fact = keyof PageFacts;
type Case = [html: string, facts: Fact[]];

const FACTS: Fact[] = ['loginForm', 'signInLink', 'signOutLink', 'challenge'];
const browsers = useBrowsers();
const link = (label: string, href = '/a'): string => `<a href="${href}">${label}</a>`;
const sent = (fields: string, button: string): string => form(`${fields}<button>${button}</button>`, '/a');
const SCRIPT = '<script></script>';
const EMAIL = '<input type="email" name="email">';

const LANGUAGES = [
  ['Log in', 'Log out (alice)', 'Create account', 'Save'],
  ['Anmelden', 'Abmelden', 'Registrieren', 'Speichern'],
  ['Se connecter', 'Déconnexion', 'Créer un compte', 'Enregistrer'],
  ['Iniciar sesión', 'Salir (alice)', 'Crear cuenta', 'Guardar'],
  ['Entrar', 'Encerrar sessão', 'Cadastrar', 'Alterar'],
  ['Zaloguj się', 'Wyloguj się', 'Zarejestruj', 'Zapisz'],
  ['Войти', '[Выход]', 'Регистрация', 'Сохранить'],
  ['ログイン', 'ログアウト', '新規登録', '保存'],
  ['登录', '退出登录', '注册', '修改'],
  ['로그인', '로그아웃', '회원가입', '저장'],
] as const;

const ADDRESSES: [address: string, signsOut: boolean][] = [
  ['/logout', true],
  ['/users/sign_out', true],
  ['/logout/a1b2', true],
  ['/logoff.do;jsessionid=1', true],
  ['/wp-logout.php', true],
  ['/customer_logout', true],
  ['/connect/endsession', true],
  ['/abmelden', true],
  ['/compte/déconnexion', true],
  ['/wiki/Special:UserLogout', true],
  ['/index.php?logout=1', true],
  ['/index.php?task=user.logout', true],
  ['/index.php?r=site%2Flogout', true],
  ['/index.php?q=user/logout', true],
  ['/app#/logout', true],
  ['/catalogout', false],
  ['/blog/how-to-logout', false],
  ['/docs/a#logout', false],
  ['/img/icon-logout.svg', false],
  ['/search?q=logout', false],
  ['/a?next=/logout', false],
];

const CASES: Record<string, Case[]> = {
  'words in ten languages': LANGUAGES.flatMap(([signIn, signOut, signUp, save]): Case[] => [
    [link(signIn), ['signInLink']],
    [link(signOut), ['signOutLink']],
    [sent(FIELDS, signIn), ['loginForm', 'signInLink']],
    [sent(FIELDS, signUp), []],
    [sent(FIELDS, save), []],
  ]),
  'sign-out addresses': ADDRESSES.map(([address, signsOut]) => [link('→', address), signsOut ? ['signOutLink'] : []]),
  links: [
    [link('→', '/users/sign_in'), ['signInLink']],
    [link('→', '/login?next=/logout'), ['signInLink']],
    [link('→', '/logout?return_to=/login'), ['signOutLink']],
    [link('→', '/a?back=/login'), []],
    [link('Customer login'), ['signInLink']],
    [link('Log in to read on'), ['signInLink']],
    [link('Login history') + link('How to log out') + link('Выходные') + link('Salir de viaje'), []],
    ['<a class="nav-logout" href="/a">→</a>', ['signOutLink']],
    ['<button id="logout" class="icon">→</button>', ['signOutLink']],
    ['<form action="/logout"></form>', ['signOutLink']],
    [`<div hidden>${link('Log out')}</div>`, ['signOutLink']],
    [`${link('Log in')}<div hidden>${link('Log out')}</div>`, ['signInLink']],
    ['<button>Mit Okta anmelden</button>', ['loginForm', 'signInLink']],
  ],
  forms: [
    [sent(FIELDS, 'Go'), ['loginForm']],
    [`<title>Connexion</title>${sent(EMAIL, 'Suivant')}`, ['loginForm']],
    [sent(EMAIL, 'Subscribe'), []],
    [sent('<input type="password" name="neuesPasswort"><input type="password" name="wiederholen">', 'OK'), []],
    [link('Log out') + sent(FIELDS, 'Test connection'), ['signOutLink']],
    [`<div hidden>${sent(FIELDS, 'Go')}</div>`, []],
    [
      form(
        `<div>${FIELDS}<button>Log in</button></div>${EMAIL}<input type="password" name="new"><button>Join</button>`,
      ),
      ['loginForm', 'signInLink'],
    ],
  ],
  'bot checks': [
    ['<title>Just a moment...</title>', ['challenge']],
    [`<p>Confirm that you are human</p>${SCRIPT}`, ['challenge']],
    ['<div id="px-captcha"></div>', ['challenge']],
    ['<div class="h-captcha" data-sitekey="a"></div>', ['challenge']],
    [sent('<input name="captcha">', 'OK'), ['challenge']],
    [`<p>Just a moment, we are fetching your orders.</p>${SCRIPT}`, []],
    [`<h1>Are you a robot?</h1><p>${'An essay. '.repeat(200)}</p>${SCRIPT}`, []],
    [sent(`${FIELDS}<div class="g-recaptcha" data-sitekey="a"></div>`, 'Go'), ['loginForm']],
  ],
};

test.each(Object.entries(CASES))('a GET and the browser agree on %s', async (_, cases) => {
  const server = await pages(
    Object.fromEntries(cases.map(([html], at) => [`/${at}`, `<meta charset="utf-8">${html}`])),
  );
  const browser = await browsers.open([server]);
  const holding = (facts: PageFacts): Fact[] => FACTS.filter((fact) => facts[fact]);
  for (const [at, [html, facts]] of cases.entries()) {
    await browser.tab.goto(`${server.url}/${at}`);
    const found = { get: holding((await read(html)).signals), browser: holding(await inspectPage(browser)) };
    expect.soft(found, html).toEqual({ get: facts, browser: facts });
  }
});

test.each(ADDRESSES)('the policy agrees on whether %s signs out', (address, signsOut) => {
  expect(isActionLink(new URL(address, 'https://site.test'))).toBe(signsOut);
});
