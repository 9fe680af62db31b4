import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import { readMember } from '../../core/identity/members.ts';
import { atomically, type Database, findRow, getRow } from '../../core/store/database.ts';
import { noteReceipt } from './messages.ts';
import type { Undelivered } from './messenger.ts';
import { noteFault } from './state.ts';
import type { ChannelRow } from './tables.ts';

/** Makes a failed delivery the channel's problem, and writes an audit row, which outlasts the next reply. */
export function recordUndelivered(
  db: Database,
  channel: ChannelRow,
  { event, recipient, why }: Undelivered,
): Promise<void> {
  return atomically(db, async (tx) => {
    if ((await noteReceipt(tx, channel, event)) === undefined) return;
    const linked = await findRow(tx, 'channelIdentities', { channelId: channel.id, sender: recipient ?? '' });
    const member = linked && (await readMember(tx, linked.memberId));
    // A visitor's whole number is stored nowhere in clear.
    const whom = member?.name ?? (recipient && `the number ending in ${recipient.slice(-4)}`);
    const problem = `A message${whom ? ` to ${whom}` : ''} was not delivered. ${why}`;
    await noteFault(tx, channel.id, 'delivery', problem);
    const agent = await getRow(tx, 'agents', { id: channel.agentId });
    await audit(
      tx,
      { workspaceId: channel.workspaceId, memberId: member?.id ?? null, agent, runId: null },
      {
        action: 'channel.deliver',
        detail: `${channel.name}: ${problem}`,
        refusal: new KeyporterError('not_delivered', why),
      },
    );
  });
}
