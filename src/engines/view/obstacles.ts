import { KeyporterError } from '../../contract/errors.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { actionFailed, PageGoneError } from '../chromium/failures.ts';
import { maskPieces } from '../readable/pieces.ts';
import { excerpt } from './control-text.ts';
import type { Obstacle } from './traits.ts';

export function staleRef(): KeyporterError {
  return new KeyporterError(
    'stale_ref',
    'That ref is stale: its element is gone, has changed or is in another tab. Use a ref from the fresh snapshot.',
  );
}

export function isObstacle(answer: unknown): answer is Obstacle {
  return typeof answer === 'object' && answer !== null && 'problem' in answer;
}

/** A page's answer about an element. When its document has gone, so has the element. */
export function answerTo<Value>(call: Promise<Value>): Promise<Value | Obstacle> {
  return call.catch((error) => {
    if (error instanceof PageGoneError) return { problem: 'stale' };
    throw error;
  });
}

const REASONS = {
  hidden: 'The element is not visible. Open or hover over what holds it first.',
  disabled: 'The element is disabled. The page may want something else filled in or chosen first.',
  readonly: 'The field is read-only. Clicking it may open a picker.',
  unsuitable: 'The element does not take that action. Check its role in the snapshot.',
};

/** Says what is in the way and what to do about it. */
export function explain(obstacle: Obstacle, redactor: Redactor): KeyporterError {
  if (obstacle.problem === 'stale') return staleRef();
  if (obstacle.problem === 'format') {
    return actionFailed(`The field does not take that value. Write it like ${obstacle.example}.`);
  }
  if (obstacle.problem !== 'covered') return actionFailed(REASONS[obstacle.problem]);
  const text = maskPieces(obstacle.cover, redactor).join(' ').trim();
  const cover = text ? `something that reads ${excerpt(text)}` : 'a layer without text';
  return actionFailed(`The element is covered by ${cover}. Close that, or wait for it to go.`);
}
