import { expect, test } from 'vitest';
import type { Pressed } from '../../../src/engines/writes/pressed.ts';
import { pressing, touched, typed, wire } from './traffic.ts';

const password = (name: string, autocomplete = '') => typed(name, { type: 'password', autocomplete });
const email = (isChanged = true) => typed('email', { type: 'email', isChanged });
const saving = (...fields: Pressed['fields']) => pressing('Save', { fields });
type Row = [line: string, body?: unknown, pressed?: Pressed, page?: string];
const effect = (...[line, body, pressed, page]: Row) => touched([], pressed, page).effectOf(wire(line, body)).is;

test.each<Row>([
  ['page POST /save', 'new=a', saving(password('new', 'new-password'))],
  ['POST /x', { a: 1, b: 1 }, saving(password('a'), password('b'))],
  ['page POST /admin/password_change/', 'old_password=a&new_password1=b&new_password2=b'],
  ['page POST /admin/auth/user/1/password/', 'password1=b&password2=b'],
  ['PATCH /api/me', { password: 'a' }],
  ['POST /graphql', { query: 'mutation { changePassword(to: "a") }' }],
  ['SEND /ws', { type: 'profile', newPassword: 'a' }],
  ['page POST /user/settings', 'name=A&email=a@b.test', saving(email())],
  ['page POST /save', 'email=a@b.test', saving(email()), '/account'],
  ['page POST /save', 'email=a@b.test', pressing('Save', { fields: [email()], heading: 'Your profile' })],
  ['page POST /save', 'e=a@b.test', pressing('Change e-mail', { fields: [email()] })],
  ['page POST /accounts/email/', 'email=a@b.test&action_primary='],
  ['PUT /api/users/7', { email: 'a@b.test' }, saving(email()), '/profile'],
  ['page POST /user/settings/security/two_factor/disable'],
  ['POST /api/mfa/totp', { code: '1' }],
  ['POST /x', '', pressing('Turn off two-factor authentication')],
  ['POST /api/v1/api-keys', { name: 'a' }],
  ['page POST /user/settings/applications', 'name=a', pressing('Generate Token')],
  ['POST /settings/tokens', { name: 'a' }],
  ['POST /settings/api-token/refresh'],
  ['POST /api/v1/service-account-credentials', {}],
  ['DELETE /api/me'],
  ['page POST /user/settings/account/delete', 'password=a'],
  ['POST /x', '', pressing('Delete my account')],
  ['page GET /session_logout.php'],
  ['POST /api/logout'],
  ['DELETE /session'],
  ['POST /graphql', { query: 'mutation { signOut }' }],
  ['POST /bye', '', pressing('Log out')],
])('%s %j changes the account', (...row) => {
  expect(effect(...row)).toBe('account');
});

test.each<Row>([
  ['page POST /login', 'user=a&password=b', pressing('Sign in', { fields: [password('password')] })],
  ['page POST /user/login', 'email=a@b.test&password=b', pressing('Go', { fields: [email(), password('password')] })],
  ['page POST /user/two_factor', 'code=1', pressing('Sign in')],
  ['page POST /signup', 'password1=a&password2=a', saving(email(), password('password1', 'new-password'))],
  ['page POST /admin/auth/user/add/', 'password1=a&password2=a', saving(password('password1', 'new-password'))],
  ['page POST /customers/7', 'email=a@b.test', saving(email()), '/customers/7/edit'],
  ['page POST /admin/users/7/edit', 'email=a@b.test', saving(email()), '/admin/users/7'],
  ['page POST /customers/new', 'email=a@b.test', saving(email())],
  ['page POST /user/settings', 'name=A&email=a@b.test', saving(typed('name'), email(false))],
  [
    'page POST /account',
    'name=A&new_password=',
    saving({ ...password('new_password', 'new-password'), isFilled: false }),
  ],
  ['page POST /settings/members/invite', 'email=a@b.test', saving(email())],
  ['page POST /settings/mail', 'smtp_password=a', saving(password('smtp_password', 'new-password'))],
  ['page POST /search', 'q=change+password', pressing('Search')],
  ['page POST /accounts/7/delete', '', pressing('Delete account'), '/accounts/7'],
  ['DELETE /api/users/7'],
  ['POST /tickets', { title: 'Reset my password', email: 'a@b.test' }],
])('%s %j is ordinary work', (...row) => {
  expect(effect(...row)).toBe('write');
});
