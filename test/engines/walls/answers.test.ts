import { expect, test } from 'vitest';
import { OUTAGE, rejectsLogin } from '../../../src/engines/walls/answers.ts';
import { plain } from '../../../src/engines/walls/words.ts';

test.each([
  'Invalid login',
  'Login failed.',
  'Authentication failed',
  'Login failed: wrong username',
  'Incorrect. Try again.',
  "Those details don't match our records.",
  'User not found in database.',
  'Ungültige Anmeldedaten',
  'Credenciales inválidas',
  'Nieprawidłowe dane logowania',
  'Неверные учетные данные',
  '账号或密码错误',
])('%s rejects the login', (message) => {
  expect([rejectsLogin(plain(message)), OUTAGE.test(plain(message))]).toEqual([true, false]);
});

test.each([
  'Something is wrong. We are looking into it.',
  'Invalid session. Reload and retry.',
  'The licence for this installation is not valid.',
  "Table 'app.users' not found",
  'Login failed: the directory did not answer.',
  'Invalid request',
  '系统错误',
])('%s does not', (message) => {
  expect(rejectsLogin(plain(message))).toBe(false);
});
