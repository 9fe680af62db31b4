import type { GrantInput } from '../../../src/contract/api/agents.ts';
import type { Write } from '../../../src/contract/traffic.ts';
import type { TestGateway } from '../../support/gateway.ts';

export const REFUND: Write = {
  method: 'POST',
  url: 'http://shop.test/orders/7/refund',
  kind: 'POST /orders/{id}/refund',
  reason: 'a posted form',
  isOfAccount: false,
  step: 'click "Refund"',
  fields: [{ name: 'amount', value: 'twelve-euros' }],
};

/** A site and a grant, with what the engines are given to put its writes before a person. */
export async function withLease(gateway: TestGateway, grant: GrantInput = { access: 'ask' }, shared = false) {
  const { site, agent, tool } = await gateway.connect({ url: 'http://shop.test/', shared }, grant);
  const { workspace, member } = await gateway.owner.call('GET /api/v1/me');
  const leaseFor = (memberId: string | null) =>
    gateway.parts.lease(
      { workspaceId: workspace.id, memberId, agent: { id: agent.id, name: agent.name }, runId: null },
      { action: 'browser_act', site: site.id },
    );
  const lease = await leaseFor(member.id);
  const { writes } = gateway.parts;
  return {
    ...{ site, agent, tool, lease, leaseFor },
    hold: (write: Partial<Write> = {}, picture?: Parameters<typeof writes.askToSend>[2]) =>
      writes.askToSend(lease, { ...REFUND, ...write }, picture),
    offer: async (write: Partial<Write> = {}) =>
      `${(await writes.offerAsRead(lease, { ...REFUND, ...write })).split('/').at(-1)}`,
    kinds: () => writes.kindsFor(lease),
  };
}
