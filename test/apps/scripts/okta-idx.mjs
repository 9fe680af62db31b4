// One sign-in through Okta's IDX API, in the shapes that the widget's source and its mock responses have.
// It is strict: a step that was not offered, or a value that it does not take, is a fault and ends the sign-in.
import { randomInt, randomUUID } from 'node:crypto';
import { TOTP } from 'otpauth';

const { USERNAME, PASSWORD, TOTP_SECRET } = process.env;
const AUTHENTICATORS = {
  password: { type: 'password', key: 'okta_password', displayName: 'Password', methods: ['password'] },
  totp: { type: 'app', key: 'google_otp', displayName: 'Google Authenticator', methods: ['otp'] },
  verify: { type: 'app', key: 'okta_verify', displayName: 'Okta Verify', methods: ['totp', 'push'] },
  phone: { type: 'phone', key: 'phone_number', displayName: 'Phone', methods: ['sms'] },
  key: { type: 'security_key', key: 'webauthn', displayName: 'Security Key or Biometric', methods: ['webauthn'] },
};
const METHODS = { totp: 'Enter a code', push: 'Get a push notification' };

const object = (value) => ({ type: 'object', value });
const array = (value) => ({ type: 'array', value });
const error = (message, key) => ({ messages: array([{ message, i18n: { key }, class: 'ERROR' }]) });
const fixed = (name, value) => ({ name, value, required: true, mutable: false });
const passcode = (label, secret) => ({
  name: 'credentials',
  type: 'object',
  required: true,
  form: { value: [{ name: 'passcode', label, secret }] },
});
const described = (id, methods = AUTHENTICATORS[id].methods) => ({
  ...AUTHENTICATORS[id],
  id,
  methods: methods.map((type) => ({ type })),
});

export class Transaction {
  handle = randomUUID();
  /** What a test may ask about. */
  record = { passwords: 0, codes: 0, pushes: 0, rememberMe: false, keepMeSignedIn: false, faults: [] };
  /** The notification on the phone. */
  push;
  #origin;
  #steps;
  #chosen;
  #offered = [];

  /** @param steps `identify`, `both`, `stay`, `enrol`, or a list of authenticators of which one must be passed. */
  constructor(origin, steps) {
    this.#origin = origin;
    this.#steps = [...steps];
  }

  get isDone() {
    return this.#steps.length === 0 && this.record.faults.length === 0;
  }

  /** Gives the status and the body that answer a call. */
  answer(path, body) {
    if (path === 'introspect') return this.#state();
    if (!this.#offered.includes(path)) return this.#fault(`${path} was not offered`);
    const calls = {
      identify: () => this.#identify(body),
      challenge: () => this.#choose(body.authenticator ?? {}),
      'challenge/answer': () => this.#verify(body.credentials ?? {}),
      'authenticators/poll': () => this.#poll(),
      'keep-me-signed-in': () => this.#pass({ keepMeSignedIn: body.keepMeSignedIn }),
      skip: () => this.#pass(),
    };
    return calls[path]?.() ?? this.#fault(`${path} is no part of signing in`);
  }

  /** `alice+2` is Alice too, so that a test can be an account of its own to the gateway. */
  #identify({ identifier, credentials, rememberMe }) {
    const withPassword = this.#steps[0] === 'both';
    if (withPassword !== !!credentials) return this.#fault('identify had other fields than its form');
    if (withPassword) this.record.passwords++;
    if (identifier?.replace(/\+\d+$/, '') === USERNAME && (!withPassword || credentials.passcode === PASSWORD))
      return this.#pass({ rememberMe: rememberMe === true });
    return this.#state(error('Authentication failed', 'errors.E0000004'), 401);
  }

  #choose({ id, methodType }) {
    if (!this.#steps[0].includes(id) || id === 'phone' || id === 'key') return this.#fault(`${id} was chosen`);
    if (id === 'verify' && !METHODS[methodType]) return this.#fault('Okta Verify was chosen without a method');
    this.#chosen = { id, method: id === 'verify' ? methodType : AUTHENTICATORS[id].methods[0] };
    if (methodType === 'push') {
      this.record.pushes++;
      this.push = { number: String(randomInt(10, 100)) };
    }
    return this.#state();
  }

  #verify(credentials) {
    const { id } = this.#chosen;
    if (id === 'password') {
      this.record.passwords++;
      if (credentials.passcode === PASSWORD) return this.#pass();
      return this.#state(error('Password is incorrect', 'incorrectPassword'), 401);
    }
    this.record.codes++;
    const token = credentials[id === 'verify' ? 'totp' : 'passcode'] ?? '';
    if (new TOTP({ secret: TOTP_SECRET }).validate({ token }) !== null) return this.#pass();
    return this.#state(error('Invalid code. Try again.', 'api.authn.error.PASSCODE_INVALID'), 403);
  }

  #poll() {
    const { number, tapped } = this.push;
    if (tapped === undefined) return this.#state();
    if (tapped === number) return this.#pass();
    this.#chosen.method = 'resend';
    return this.#state(
      tapped === 'late'
        ? error('Your push notification has expired.', 'api.authn.poll.error.push_expired')
        : error('You have chosen to reject this login.', 'api.authn.poll.error.push_rejected'),
    );
  }

  #pass(learnt) {
    Object.assign(this.record, learnt);
    this.#steps.shift();
    const [step] = this.#steps;
    const isOnly = Array.isArray(step) && step.length === 1 && step[0] !== 'verify';
    this.#chosen = isOnly ? { id: step[0], method: AUTHENTICATORS[step[0]].methods[0] } : undefined;
    return this.#state();
  }

  #fault(what) {
    this.record.faults.push(what);
    this.#offered = [];
    return [400, { version: '1.0.0', ...error('The request was malformed.', 'E0000003') }];
  }

  #state(messages, status = 200) {
    this.#offered = [];
    const expiresAt = new Date(Date.now() + 600_000).toISOString();
    const base = { version: '1.0.0', stateHandle: this.handle, intent: 'LOGIN', expiresAt, ...messages };
    const app = object({ name: 'oidc_client', label: 'Reports', id: 'reports' });
    const [step] = this.#steps;
    if (!step) {
      const href = `${this.#origin}/login/token/redirect?stateToken=${this.handle}`;
      return [status, { ...base, app, success: { name: 'success-redirect', href } }];
    }
    const { forms, ...rest } = this.#ask(step);
    const user = step === 'identify' || step === 'both' ? undefined : object({ id: 'user', identifier: USERNAME });
    return [status, { ...base, ...rest, app, user, remediation: array(forms), cancel: this.#form('cancel', 'cancel') }];
  }

  #ask(step) {
    if (step === 'identify' || step === 'both') {
      const fields = [
        { name: 'identifier', label: 'Username', required: true },
        ...(step === 'both' ? [passcode('Password', true)] : []),
        { name: 'rememberMe', label: 'Remember this device', type: 'boolean' },
      ];
      const forms = [
        this.#form('identify', 'identify', fields),
        this.#form('select-enroll-profile', 'enroll'),
        this.#form('unlock-account', 'unlock-account'),
      ];
      return { forms, currentAuthenticator: step === 'both' ? this.#password() : undefined };
    }
    if (step === 'stay') {
      const field = { name: 'keepMeSignedIn', type: 'boolean', label: 'Stay signed in', required: true, value: false };
      return { forms: [this.#form('keep-me-signed-in', 'keep-me-signed-in', [field])] };
    }
    const ids = step === 'enrol' ? ['verify', 'phone', 'key'] : step;
    const all = array(ids.map((id) => described(id)));
    if (step === 'enrol') {
      const chooser = this.#chooser('select-authenticator-enroll', 'credential/enroll', ids, 'authenticators');
      return { forms: [chooser, this.#form('skip', 'skip')], authenticators: all };
    }
    const chooser = this.#chooser('select-authenticator-authenticate', 'challenge', ids, 'authenticatorEnrollments');
    const { form, ...current } = this.#chosen ? this.#challenge(this.#chosen) : {};
    return {
      forms: form ? [form, chooser] : [chooser],
      ...current,
      authenticators: all,
      authenticatorEnrollments: all,
    };
  }

  #challenge({ id, method }) {
    const name = id === 'verify' ? 'currentAuthenticator' : 'currentAuthenticatorEnrollment';
    const about = (form, current) => ({ form: { ...form, relatesTo: [`$.${name}`] }, [name]: current });
    const ask = (field) => this.#form('challenge-authenticator', 'challenge/answer', [field]);
    if (method === 'password') return about(ask(passcode('Password', true)), this.#password());
    if (method === 'otp') return about(ask(passcode('Enter code')), object(described(id)));
    if (method === 'totp') {
      const form = { value: [{ name: 'totp', label: 'Enter code from Okta Verify app', required: true }] };
      return about(ask({ ...passcode(), form }), object(described(id, ['totp'])));
    }
    if (method === 'resend') {
      const value = { form: { value: [fixed('id', id), fixed('methodType', 'push')] } };
      const again = this.#form('resend', 'challenge', [{ name: 'authenticator', type: 'object', value }]);
      return about(again, object(described(id, ['push'])));
    }
    const contextualData = { correctAnswer: this.push.number };
    return about(
      { ...this.#form('challenge-poll', 'authenticators/poll'), refresh: 1000 },
      object({ ...described(id, ['push']), contextualData, resend: this.#form('resend', 'challenge/resend') }),
    );
  }

  #password() {
    return object({ ...described('password'), recover: this.#form('recover', 'recover') });
  }

  #chooser(name, path, ids, list) {
    const options = ids.map((id, index) => {
      const { displayName, methods } = AUTHENTICATORS[id];
      const choices = methods.map((value) => ({ value, label: METHODS[value] }));
      const method =
        id === 'verify' && list !== 'authenticators'
          ? { name: 'methodType', type: 'string', required: false, options: choices }
          : { ...fixed('methodType', methods[0]), required: false };
      const value = { form: { value: [fixed('id', id), method] } };
      return { label: displayName, value, relatesTo: `$.${list}.value[${index}]` };
    });
    return this.#form(name, path, [{ name: 'authenticator', type: 'object', options }]);
  }

  #form(name, path, fields = []) {
    this.#offered.push(path);
    return {
      rel: ['create-form'],
      name,
      href: `${this.#origin}/idp/idx/${path}`,
      method: 'POST',
      produces: 'application/ion+json; okta-version=1.0.0',
      accepts: 'application/json; okta-version=1.0.0',
      value: [...fields, { ...fixed('stateHandle', this.handle), visible: false }],
    };
  }
}
