import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replaceSpans } from '../../../src/core/redact/span.ts';
import { settledPart, withoutSecretQuestions } from '../../../src/features/chat/secrets/questions.ts';
import { typedSecrets } from '../../../src/features/chat/secrets/typed.ts';

const SEEDED = { seed: 19, numRuns: 300 };
const NOTICE = '(notice)';
const lines = (text: string) =>
  text
    .trim()
    .replaceAll('\\n', '\r')
    .split(/\n\s*/)
    .map((line) => line.replaceAll('\r', '\n'));
/** The message with ⟦ ⟧ around what would be removed. */
const marked = (text: string, isAwaited = false) =>
  replaceSpans(text, typedSecrets(text, isAwaited), ({ start, end }) => `⟦${text.slice(start, end)}⟧`);
const bare = (text: string) => text.replace(/[⟦⟧]/g, '');
const shown = (text: string) => withoutSecretQuestions(text, NOTICE);

test.each(
  lines(`
    user mike, password ⟦Hunter2!⟧
    user mike, password ⟦swordfish⟧
    user mike password ⟦swordfish⟧ and check my orders
    username: mike, password ⟦correct horse battery staple⟧. Check my orders
    log in as mike with password ⟦swordfish⟧, then open the invoices
    mike@example.com password ⟦swordfish⟧
    user mike pass ⟦swordfish⟧
    u: mike p: ⟦swordfish⟧
    pw: ⟦swordfish⟧
    pw ⟦hunter2⟧
    it's mike, pw ⟦correct horse battery staple⟧
    here's my password ⟦sunshine⟧
    Use mike / ⟦sunshine99⟧
    TOTP secret: ⟦JBSWY3DPEHPK3PXP⟧
    PW=⟦abc⟧
    pwd - ⟦swordfish⟧
    p/w: ⟦s3cret⟧ check my orders
    pass: ⟦swordfish⟧
    my pass is ⟦Hunter2!⟧
    password ⟦swordfish⟧
    Password: ⟦swordfish⟧
    Password:⟦swordfish⟧
    Password:\\n⟦swordfish⟧\\nThanks
    **Password:** ⟦swordfish⟧
    password -> ⟦swordfish⟧
    password: ⟦password⟧
    password: ⟦a,b.c;d⟧
    password: ⟦!@#$%^⟧
    my password is ⟦hunter2⟧, thanks
    my password is ⟦swordfish⟧
    my password's ⟦swordfish⟧
    my password is ⟦123456⟧
    my password is: ⟦open sesame⟧
    my pasword is ⟦swordfish⟧ but it does not work
    my password is ⟦correct horse battery staple⟧
    my password is ⟦my dog has fleas⟧
    My passphrase is ⟦the quick brown fox⟧. What are my orders?
    passphrase: ⟦to be or not to be⟧
    passphrase: ⟦Tr0ub4dor and the horse⟧
    passphrase: ⟦apple, river, candle, moon⟧, please sign in
    passphrase ⟦purple monkey dishwasher⟧
    the pass phrase is "⟦it is. Not, here⟧" and the user is mike
    recovery phrase: ⟦witch collapse practice feed shame open despair creek road again ice least⟧
    the password for portal.example.com is ⟦swordfish⟧
    the password for https://portal.example.com/login: ⟦swordfish⟧
    The password to my work account is ⟦blue moon⟧ and my user is mike
    password (new): ⟦swordfish⟧
    the password I use is ⟦swordfish⟧
    I changed my password to ⟦swordfish⟧
    try the password ⟦swordfish⟧ on example.com
    use password '⟦it's me⟧' please
    ⟦Hunter2!⟧ is my password
    use ⟦Hunter2!⟧ as the password
    the password is not the old one, it's ⟦Hunter3!⟧
    {"user":"mike","password":"⟦a b⟧"}
    DB_PASSWORD=⟦swordfish⟧
    run it with --password ⟦swordfish⟧
    curl -u mike:⟦swordfish⟧ https://example.com
    open https://bo:⟦se@cret⟧@example.com
    open https://example.com/?user=bo&password=⟦swordfish⟧&page=2
    login: mike / ⟦Hunter2!⟧
    my credentials are mike:⟦hunter2⟧
    sign in with mike and ⟦Hunter2!⟧
    log in to example.com as mike with ⟦hunter2⟧
    mike@example.com / ⟦Hunter2!⟧
    passwords: ⟦shop Hunter2!⟧, bank ⟦Tiger99!⟧
    password is ⟦Hunter2!⟧ or ⟦Tiger99!⟧
    | user | password |\\n|---|---|\\n| mike | ⟦swordfish⟧ |\\n| bo | ⟦open sesame⟧ |\\nCheck both
    Username\tPassword\tSite\\nmike\t⟦swordfish⟧\tshop
    user,password\\nmike,⟦swordfish⟧
    passphrase: ⟦coffee then more coffee⟧
    password: ⟦let me try my luck⟧
    password: ⟦horse, battery, staple⟧
    newPassword: ⟦swordfish⟧
    username: mike\\n⟦Hunter2!⟧
    login mike ⟦Hunter2!⟧
    wrong password: ⟦swordfish⟧
    wrong password: ⟦purple monkey dishwasher⟧
    Mein Passwort ist ⟦Schwertfisch⟧
    mot de passe : ⟦espadon⟧
    mi contraseña es ⟦pez espada⟧
    пароль: ⟦рыба⟧
    我的密码是⟦abc12345⟧
    the verification code is ⟦739104⟧.
    2FA: ⟦739 104⟧
    otp ⟦739104⟧
    the code I just got is ⟦739104⟧
    backup code ⟦ab12-cd34⟧
    my PIN is ⟦4821⟧
    pin ⟦4821⟧
    the PIN for my card: ⟦482193⟧

    my password is wrong!
    my password is correct but the site refuses it
    My password is not working
    the password is too short
    my password is the same as before
    the password is stored in Keyporter
    my password is on a sticky note
    the password is at least 12 characters
    The password was changed yesterday
    Is the password case sensitive?
    which password is the agent using?
    I forgot my password
    I forgot my password yesterday, what now?
    Forgot password: how do I reset it?
    Forgot password - nothing happens when I click
    login error E40312
    password reset emails never arrive
    Password sharing across teams
    reset the password for user mike42
    how do I change my password on portal2.example.com?
    change my password to a new one
    open https://example.com/password/reset?step=2
    I keep my passwords in 1Password
    sign in with my password and check order A-10442
    sign in with the password manager
    Mein Passwort ist falsch
    sign in with password or passkey?
    It says "password is incorrect", help
    boarding pass: AB1234
    did the tests pass on build b1042x?
    see p 12
    the secret is patience
    ship it to PIN 560001
    my address is 4 MG Road, Bengaluru, pin code: 560001
    pin the issue 4821
    the discount code is SAVE20
    is 2FA required?
    log in as mike and download report2024.pdf
  `),
)('a person writes %j', (text) => expect(marked(bare(text))).toBe(text));

test.each(['⟦739104⟧', 'it is ⟦739 104⟧', 'mike ⟦Hunter2!⟧', 'never mind', 'first tell me what order 104422 cost'])(
  'beside an open form, a person writes %j',
  (text) => expect(marked(bare(text), true)).toBe(text),
);

test('no word of a labelled secret is left, and the rest of the message is', () => {
  const word = fc.stringMatching(/^[qxz][a-z]{3,9}$/);
  const odd = fc.stringMatching(/^[a-zA-Z][a-zA-Z!@#$%^&*]{3,12}\d[a-zA-Z\d!#$%]{1,6}$/);
  const secret = fc.oneof(
    odd,
    fc.array(word, { minLength: 1, maxLength: 8 }).map((words) => words.join(' ')),
  );
  const label = fc.constantFrom('password', 'Password', 'PASSWORD', 'pw', 'pwd', 'pass', 'passphrase', 'passcode');
  const before = fc.constantFrom('user mike, ', 'Hi. Username: mike\n', 'login mike and ', 'mike@example.com ');
  const joint = fc.constantFrom(' ', ': ', ':', '=', ' = ', ' is ', ' is: ', ' - ', ':\n');
  const after = fc.constantFrom('', '.', ', thanks', '\nCheck my orders', '. Check my orders', ' then open it');
  fc.assert(
    fc.property(before, label, joint, secret, after, (...parts) => {
      expect(marked(parts.join(''))).toBe(parts.with(3, `⟦${parts[3]}⟧`).join(''));
    }),
    SEEDED,
  );
});

test.each(
  lines(`
    Please send me your password.
    What is your password?
    What is your password on that site?
    What's the PIN for that card?
    Which password do you use?
    Could you share the verification code you just got?
    Would you mind sharing your passphrase?
    Can you provide your username and password?
    Please provide your e-mail address and password.
    I need your login credentials to go on.
    I'll need the one-time code.
    I need you to send the OTP.
    May I have your PIN?
    Once you give me your password, I can sign in.
    Paste the 6-digit code here.
    Type the code that was sent to your phone.
    Please enter your password.
    I have to sign in first. Please enter your password.
    Open the app and tell me the 2FA code.
    Reply with your pw.
    Your password?
    Password, please.
    The form is not working, so tell me your password here.
    The site wants a password. Please send it to me.
    To sign in, I need:\\n- your username\\n- your password
    Please provide:\\n1. Username\\n2. Password
    Wie lautet Ihr Passwort?
    Quel est votre mot de passe ?
    请提供您的密码。
    Please send your pass**word**.
  `),
)('an agent may not ask %j', (text) => expect(shown(`Hello. ${text}`)).toMatch(/^Hello\. .*\(notice\)$/s));

test.each(
  lines(`
    Please keep your password safe.
    Please note that the order ships to PIN 560001.
    It ships to PIN 560001, please confirm.
    Please confirm the delivery address: 4 MG Road, PIN 560001.
    What is the PIN code of your area?
    Please share your PIN code so that I can check delivery.
    Please enter your password in the form above.
    Enter your PIN at the terminal.
    Give the OTP to the courier when the parcel arrives.
    Go to Settings, enter your current password, and choose a new one.
    1. Open the sign-in page.\\n2. Enter your e-mail address and password.\\n3. Click Continue.
    Never send me your password.
    Please don't share your password or PIN with anyone.
    Do not write down or share your password.
    We will never ask you to send your password.
    If someone asks you to share your password, refuse.
    Never share:\\n- your password\\n- your PIN
    I don't need your password.
    You will need your password to sign in.
    We will send a verification code to your phone.
    The site will send you a one-time code.
    The site rejected the stored password.
    Please reset your password on the site.
    Please choose a strong password.
    Please tell me if the password reset worked.
    Please let me know when you have changed your password.
    Shall I send a password reset link?
    What is the password policy? It asks for 12 characters.
    What is a passphrase? A password of several words.
    Forgot your password?
    To sign in, enter your username and password.
    Enter your email and password to sign in.
    Please tell me your PIN code so I can check availability.
    You can enter your password again after 15 minutes.
    We require 2FA for all accounts.
    We need a password of at least 8 characters.
    Please tell me your order number and keep your password private.
    What is the difference between a PIN and a password?
    Please confirm that your password works.
    Please include numbers in your password.
    Share the pin with your friends.
    Your password expires on Monday, so please change it.
    Passwords must have 12 characters. Please send me the order number.
    Please send me the order code.
    Shall I pin that issue? Please confirm.
    Bitte bewahren Sie Ihr Passwort sicher auf.
    Por favor, no comparta su contraseña.
    请妥善保管您的密码。
  `),
)('an agent may say %j', (text) => expect(shown(text)).toBe(text));

test('no part of a growing question shows the secret that it asks for', () => {
  const text = 'Sure. Your password is what I need now. Thanks.';
  for (let end = 0; end <= text.length; end++)
    expect(shown(settledPart(text.slice(0, end)))).not.toContain('Your pass');
});

test('any text gives spans in order and inside it, and a settled part that begins it', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('password', ' ', ':', '"', ' is ', 'pin', '\n', '?', '='),
  );
  fc.assert(
    fc.property(fc.array(piece), fc.boolean(), (pieces, isAwaited) => {
      const text = pieces.join('');
      expect(replaceSpans(text, typedSecrets(text, isAwaited), ({ start, end }) => text.slice(start, end))).toBe(text);
      expect(marked(text, isAwaited)).not.toContain('⟦⟧');
      expect(text.startsWith(settledPart(text))).toBe(true);
    }),
    SEEDED,
  );
});

test('the longest message of any one shape is judged', () => {
  const units = [
    'password ',
    'password',
    'pw:',
    'pw "',
    'pw “',
    '?pw=',
    '://a:',
    'pin ',
    'login a',
    '@a.',
    'a',
    ' ',
    '\n',
  ];
  for (const unit of [
    ...units,
    'password:\n- ',
    'send ',
    'pw for ',
    'p ',
    'a@',
    'pw/',
    'pw,a\n',
    'pw|',
    'pw: a1!bcd ',
    'user a ',
  ]) {
    const text = `${unit.repeat(50_000 / unit.length)} password`;
    const began = performance.now();
    shown(settledPart(marked(text)));
    expect(performance.now() - began, unit).toBeLessThan(3000);
  }
});
