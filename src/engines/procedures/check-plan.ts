import { KeyporterError } from '../../contract/errors.ts';
import type { Plan } from '../../contract/procedure.ts';
import { placeholdersIn, type Values } from './templates.ts';

/** Refuses a plan that a person has written and that could not run. */
export function checkPlan({ parameters, steps, ends }: Plan): void {
  const refuse = (cause: string): never => {
    throw new KeyporterError('invalid_request', cause);
  };
  const [first, ...rest] = steps;
  if (first?.action !== 'open' || !/^(?:\/(?![/\\])|https?:\/\/[^/{]+(?:\/|$))/.test(first.text ?? ''))
    refuse('The first step must be `open`, with a path or an address as its `text`.');
  if (rest.some(({ action }) => action === 'open')) refuse('Only the first step can be `open`.');
  const unknown = placeholdersIn(JSON.stringify([steps, ends])).find((name) => !parameters.includes(name));
  if (unknown) refuse(`{{${unknown}}} is not among the parameters. Add it there, or correct it.`);
  const byRef = steps.findIndex(({ target, to }) =>
    [target, to].some((each) => each?.role === 'text' && /^@?e\d+$/.test(each.name ?? '')),
  );
  if (byRef >= 0) refuse(`Step ${byRef + 1} names a ref, which means nothing in another run. Give the element's name.`);
}

/** Refuses arguments that do not fit, before anything is opened. */
export function checkArguments(name: string, { parameters, steps }: Plan, values: Values): void {
  const missing = parameters.filter((each) => !Object.hasOwn(values, each));
  const unknown = Object.keys(values).filter((each) => !parameters.includes(each));
  if (missing.length + unknown.length > 0)
    throw new KeyporterError(
      'invalid_request',
      `${name} takes ${parameters.length > 0 ? `the arguments ${parameters.join(', ')}` : 'no arguments'}. ` +
        (missing.length > 0 ? `Give ${missing.join(', ')} too.` : 'Leave the others out.'),
    );
  // A Tab or an Enter among keys would go on in another field, and a name like `e12` would pass for a ref.
  const keyed = steps.flatMap(({ action, text = '' }) => (action === 'keys' ? placeholdersIn(text) : []));
  const naming = steps.flatMap(({ target, to }) =>
    [target, to].flatMap((each) => (each?.role === 'text' ? placeholdersIn(each.name ?? '') : [])),
  );
  const unfit = [
    ...keyed.filter((each) => /\p{Cc}/u.test(`${values[each]}`)),
    ...naming.filter((each) => /^\s*@?e\d+\s*$/.test(`${values[each]}`)),
  ];
  if (unfit.length > 0)
    throw new KeyporterError('invalid_request', `The argument ${unfit[0]} must be one line of words, and no ref.`);
}
