import { z } from 'zod';
import { OLDEST_MS } from './messages.ts';
import type { Undelivered } from './messenger.ts';

const SLOW_DOWN = 'The number has sent more than Meta allows for now. See its limits and quality in WhatsApp Manager.';

/** By Meta's error codes, which come in the answer to a post, in a webhook after it, or in both. */
export const ADVICE = new Map<unknown, string>([
  [
    131047,
    'WhatsApp takes a message only within 24 hours of the last one from that person. They can write to the agent to ' +
      'open that window again; what waits for them is in the console too.',
  ],
  [131026, 'Their number is not on WhatsApp, or their app is too old or waits for them to accept its terms.'],
  [131042, "The business account's payment method is missing or failing. Correct it in WhatsApp Manager."],
  [131031, 'Meta has restricted the business account. See WhatsApp Manager.'],
  [131048, SLOW_DOWN],
  [130429, SLOW_DOWN],
  [131056, 'Too many messages went to that person in a short time. They can ask again in a few minutes.'],
]);

/** An entry that is not as expected is passed over, so that it costs none of the others. */
function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .array(z.unknown())
    .catch([])
    .transform((given) => given.flatMap((each) => item.safeParse(each).data ?? []));
}

const Errors = listOf(
  z.object({
    code: z.int(),
    title: z.string().optional(),
    error_data: z.object({ details: z.string().optional() }).optional(),
  }),
);
const Failed = z.object({
  id: z.string(),
  status: z.literal('failed'),
  timestamp: z.coerce.number(),
  recipient_id: z.string().optional(),
  recipient_user_id: z.string().optional(),
  errors: Errors,
});
const Change = z.object({
  field: z.literal('messages'),
  value: z.object({ metadata: z.object({ phone_number_id: z.string() }), statuses: listOf(Failed), errors: Errors }),
});
const Event = z.object({ entry: listOf(z.object({ changes: listOf(Change) })) });

const QUOTED_CHARACTERS = 200;
const HOUR_MS = 3_600_000;

/** The failures that a webhook's body reports for one number. The body must have been verified, and be JSON or empty. */
export function failuresIn(body: string, phoneNumberId: string): Undelivered[] {
  const values = (Event.safeParse(JSON.parse(body || '{}')).data?.entry ?? [])
    .flatMap(({ changes }) => changes.map(({ value }) => value))
    .filter(({ metadata }) => metadata.phone_number_id === phoneNumberId);
  return values.flatMap(({ statuses, errors }) => [
    ...statuses
      .filter(({ timestamp }) => timestamp * 1000 > Date.now() - OLDEST_MS)
      .map((status) => ({
        event: `failed ${status.id}`,
        recipient: status.recipient_id ?? status.recipient_user_id,
        why: explain(status.errors[0]),
      })),
    // A fault of the whole account names no message and no time, so it is recorded once an hour.
    ...errors.map((error) => ({
      event: `error ${error.code} ${Math.floor(Date.now() / HOUR_MS)}`,
      recipient: undefined,
      why: explain(error),
    })),
  ]);
}

function explain(error: z.output<typeof Errors>[number] | undefined): string {
  if (!error) return 'WhatsApp gave no reason.';
  const said = (error.error_data?.details ?? error.title ?? '').slice(0, QUOTED_CHARACTERS).replaceAll('`', "'");
  const advice = ADVICE.get(error.code) ?? `WhatsApp says ${JSON.stringify(said)}. See Meta's list of error codes.`;
  return `Error ${error.code}: ${advice}`;
}
