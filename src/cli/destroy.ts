import { type Input, KeyporterError, type Reply } from '../client/client.ts';
import { impactInWords } from '../client/impact-words.ts';
import type { Impact } from '../contract/api/impact.ts';
import type { Destruction } from '../contract/api/routes.ts';
import { impactKey } from '../contract/impact.ts';
import { type Action, action, type Context } from './action.ts';
import { note, oneLine } from './output.ts';
import { confirm } from './prompts.ts';

export type Asking = Context<{ yes?: boolean }>;

/** Lists what depends on something, and destroys it once the person agrees. It goes with `withConfirm`. */
export async function destroy<Key extends Destruction>(
  { client, options }: Asking,
  question: string,
  operation: Key,
  input: Input<Key>,
): Promise<Reply<Key>> {
  const impact: Impact = await client.call(impactKey<Destruction>(operation), { ...input, body: undefined } as never);
  for (const { heading, lines } of impactInWords(impact))
    note([`${heading}:`, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n'));
  if (impact.refusal) throw new KeyporterError('forbidden', impact.refusal);
  await confirm(question, options);
  return client.call(operation, ...([input] as never));
}

/** The action that deletes what the command's argument names. */
export function removing(
  operation: Extract<Destruction, `DELETE ${string}`>,
  question: (id: string) => string,
): Action {
  return action(async (context: Asking, id: string) => {
    await destroy(context, question(id), operation, { id, name: id } as never);
    context.show({ removed: id }, `Deleted ${id}.`);
  });
}
