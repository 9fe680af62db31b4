import type { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import type { Pressed } from '../writes/pressed.ts';
import { excerpt } from './control-text.ts';
import type { StepTarget } from './refs.ts';
import type { PageSnapshot } from './snapshot.ts';

const LONGEST_NAME = 60;
/** A label this long may have been cut inside a secret, which would then not be recognised. */
const CUT_LABEL = 120;

/** Whoever decides on what steps send. */
export interface StepWatch {
  /** Resolves if a write of this step comes to wait for a person. */
  beginStep(): Promise<void>;
  readonly isHalted: boolean;
  /** Input is about to be delivered. */
  noteGesture(step: Step, pressed?: Pressed): void;
  noteAtRest(): void;
  /** Why the step fails: a write of it was stopped, or waits. */
  takeFailure(): Promise<KeyporterError | undefined>;
  endSteps(): void;
  /** Notes on the writes that did not go. */
  takeUnsent(): Promise<string[]>;
}

/** Whoever remembers steps, so that they can be taken again. */
export interface StepWitness {
  noteSnapshot(snapshot: PageSnapshot): void;
  /** @param url Masked. */
  beginStep(step: Step, url: string): void;
  /** @param given The ref or the name by which the step found it. */
  noteTarget(target: StepTarget, given: string, redactor: Redactor): Promise<void>;
  /** The step's input has been delivered. */
  noteTaken(): void;
  /** The page has come to rest after it. */
  endStep(): void;
  /** The step has sent a write, so what the page says now matters. */
  readonly hasWritten: boolean;
}

/**
 * A step as people are told of it. It has nothing of what was typed.
 *
 * @example 'click "Refund"'
 */
export function nameOfStep(
  { action, ref = '', text = '' }: Step,
  pressed: Pressed | undefined,
  redactor: Redactor,
): string {
  const label = pressed?.label ?? '';
  const whole = label.length < CUT_LABEL ? label : label.replace(/\S*$/, '');
  const name = action === 'press' && text.length > 1 ? text : whole || ref;
  return name ? `${action} ${excerpt(redactor.text(name), LONGEST_NAME)}` : action;
}
