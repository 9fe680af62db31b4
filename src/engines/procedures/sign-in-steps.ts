import type { Target } from '../../contract/procedure.ts';
import { MASK } from '../../core/redact/redactor.ts';
import { CAPTCHA, CODE, plain } from '../walls/words.ts';
import type { HandRecorder } from './by-hand.ts';
import { TEXT, targetOf } from './targets.ts';
import type { Footstep } from './trail.ts';

/** Which of a login's values a field takes. */
export type Stored = 'username' | 'password' | { field: string };

export interface SignInStep {
  action: 'click' | 'type' | 'select' | 'check' | 'uncheck' | 'press';
  /** Of the element's frame. */
  origin: string;
  target?: Target;
  takes?: Stored;
  /** A key, an option, or a text that is not the login's. */
  text?: string;
}

/** How a person has signed in by hand. */
export interface SignInSteps {
  start: string;
  steps: SignInStep[];
}

export interface ShownLogin {
  /** Which value this is, if it is one of the login's. */
  storedAs(text: string): Stored | undefined;
  /** Whether the site or its owner has approved an origin for signing in. */
  isTrusted(origin: string): boolean;
}

const REPEATABLE = new Set<string>(['click', 'type', 'select', 'check', 'uncheck', 'press']);
const ONE_TIME = /^\d[\d -]{0,9}$/;

/** Nothing unless all that led to the password can be done again. What follows it is kept as far as it can be. */
export function signInStepsOf(recorder: HandRecorder, login: ShownLogin): SignInSteps | undefined {
  const [opening, ...footsteps] = recorder.trail.steps;
  if (!opening || recorder.trail.flaw || opening.url.includes(MASK)) return undefined;
  const steps: SignInStep[] = [];
  const hasPassword = (): boolean => steps.some(({ takes }) => takes === 'password');
  let isSent = false;
  let isAtCode = false;
  for (const footstep of footsteps) {
    const step = stepOf(footstep, recorder.secretSteps.has(footstep.step), login);
    const sends = /click|press/.test(footstep.step.action);
    if (step === 'code') isAtCode = true;
    // The gateway answers a code by itself, and sends its form.
    else if (isAtCode) isAtCode = !sends;
    // A password goes to the site once.
    else if (step && step.takes === 'password' && hasPassword()) return undefined;
    else if (step) steps.push(step);
    else if (isSent) break;
    else return undefined;
    // A code beside the password is no step of its own.
    if (isAtCode && hasPassword() && !isSent) return undefined;
    isSent ||= hasPassword() && sends;
  }
  return steps.length > 0 && isSent === hasPassword() ? { start: opening.url, steps } : undefined;
}

function stepOf({ step, url, aims }: Footstep, isSecret: boolean, login: ShownLogin): SignInStep | 'code' | undefined {
  const { action, ref, text = '' } = step;
  const aim = ref ? aims.get(ref) : undefined;
  const element = typeof aim === 'object' ? aim?.element : undefined;
  const target = typeof aim === 'string' ? { role: TEXT, name: aim } : aim && targetOf(aim, {}, []);
  const origin = element?.origin ?? new URL(url).origin;
  const words = plain(target?.name ?? '');
  if (!REPEATABLE.has(action) || (ref && !target) || !login.isTrusted(origin) || CAPTCHA.test(words)) return undefined;
  const base = { action: action as SignInStep['action'], origin, ...(target && { target }) };
  if (action !== 'type') return { ...base, ...(text && { text }) };
  const takes = login.storedAs(text);
  if (takes) return { ...base, takes };
  if (ONE_TIME.test(text) && (isSecret || CODE.test(words) || text.length === 1)) return 'code';
  // A secret that is not stored is not kept here either.
  return isSecret ? undefined : { ...base, text };
}
