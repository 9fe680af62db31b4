import { describe, expect, test } from 'vitest';
import { read } from './page.ts';

const password = '<input type=password name=password>';
const text = `<p>${'An ordinary sentence of the page. '.repeat(8)}</p>`;
const script = '<script src=/app.js></script>';

const CASES = {
  loginForm: {
    yes: [
      `<form><input name=u>${password}<button>Go</button></form>`,
      `<input name=u>${password}`,
      '<form><input name=u><input type=password autocomplete=new-password><button>Anmelden</button></form>',
      '<title>Sign in</title><form><input type=email name=identifier><button>Next</button></form>',
    ],
    no: [
      `<div hidden><form><input name=u>${password}</form></div>`,
      `<form>${password}<input type=password name=new1><input type=password name=new2></form>`,
      `<form><input name=email>${password}<button>Create account</button></form>`,
      `<form><input name=email>${password}<button>Save</button></form>`,
      '<title>Sign in</title><form><input type=email name=email><button>Subscribe</button></form>',
      '<form><input name=username><button>Find</button></form>',
    ],
  },
  signInLink: {
    yes: ['<a href="/users/sign_in">Go</a>', '<a href=/x>Se connecter</a>', '<button>ログイン</button>'],
    no: [
      '<a href="/blog/login-tips">Tips</a>',
      '<a href="/logout?next=/login">Leave</a>',
      '<a hidden href=/login>Go</a>',
    ],
  },
  signOutLink: {
    yes: ['<a href="?do=logout&t=1">x</a>', '<form action=/logout/></form>', '<ul hidden><a href=#>Выйти</a></ul>'],
    no: ['<a href=/catalogout>x</a>', '<p>Log out', '<template><a href=/logout>Log out</a></template>'],
  },
  challenge: {
    yes: [`<title>Just a moment...</title>${script}`, '<script src="https://ct.captcha-delivery.com/c.js"></script>'],
    no: [
      `<form><input name=a><input name=b><div class=g-recaptcha>Verify you are human</div></form>${script}`,
      `${text}<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>`,
    ],
  },
};

describe.each(Object.entries(CASES))('%s', (signal, { yes, no }) => {
  test.each(yes)('is set by %s', async (html) => expect((await read(html)).signals[signal]).toBe(true));
  test.each(no)('is not set by %s', async (html) => expect((await read(html)).signals[signal]).toBe(false));
});

test.each([
  [`<meta http-equiv=Refresh content="0; URL='../home'">`, 'https://shop.test/home'],
  ['<meta http-equiv=refresh content="600; url=/logout">', undefined],
  ['<meta http-equiv=refresh content="0">', undefined],
  ['<noscript><meta http-equiv=refresh content="0; url=/no-js"></noscript>', undefined],
])('refresh of %s', async (html, target) => expect((await read(html)).signals.refresh).toBe(target));
