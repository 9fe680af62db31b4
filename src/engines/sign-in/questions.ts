import type { Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { Visit } from './visit.ts';

/** Answers a step after the password that asks for one of the login's fields. Gives nothing if the page is no such step. */
export async function answerQuestions(_visit: Visit, _sight: Sight): Promise<Sight | Failure | undefined> {
  return undefined;
}
