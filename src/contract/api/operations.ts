import { z } from 'zod';
import { AuditFilter } from './audit.ts';
import { component, type Routes, Time } from './route.ts';

export const KeyStatus = component('KeyStatus', {
  master: z.object({
    inUse: z.string().describe("The master key's fingerprint"),
    source: z.string(),
    keptByGateway: z.boolean().describe('Whether a rotation makes and stores the new master key itself'),
    offered: z.array(z.string()).describe('The fingerprints of the keys that the source gives now'),
  }),
  dataKeys: z.array(z.object({ id: z.string(), workspaceId: z.string(), createdAt: Time })),
});
export type KeyStatus = z.output<typeof KeyStatus>;

export const RotationInput = z.strictObject({ only: z.enum(['master', 'data']).optional() });
export type RotationInput = z.output<typeof RotationInput>;

export const Rotation = component('Rotation', {
  masterRotated: z.boolean(),
  data: z.object({ resealed: z.number(), damaged: z.array(z.string()) }).nullable(),
  keys: KeyStatus,
});
export type Rotation = z.output<typeof Rotation>;

export const Verification = component('Verification', {
  ok: z.boolean(),
  rows: z.number(),
  head: z.string().describe('Keep it outside the gateway, and pass it to the next verification'),
  deletedWorkspaces: z.array(z.string()).describe('Their rows went with them'),
  deletedBefore: Time.nullable().describe(
    'Rows from before this time may have been deleted under KEYPORTER_AUDIT_KEEP',
  ),
  problemCount: z.number(),
  problems: z.array(z.string()).describe('The first 100'),
});
export type Verification = z.output<typeof Verification>;

export const AuditExport = AuditFilter.omit({ limit: true }).extend({
  format: z.enum(['jsonl', 'csv']).default('jsonl'),
});
export type AuditExport = z.output<typeof AuditExport>;

const KeptHead = z.string().regex(/^\d+:[\da-f]*$/, 'must be a head as `keyporter audit verify` prints it');

export const operationRoutes = {
  'GET /readyz': {
    summary: 'Whether this node should be sent calls',
    who: 'anyone',
    reply: z.object({ ready: z.literal(true) }),
  },
  'GET /metrics': {
    summary: "Prometheus metrics, for KEYPORTER_METRICS_TOKEN or the owner's token",
    who: 'anyone',
    reply: 'raw',
  },
  'GET /api/v1/keys': { summary: 'Which keys are in use', who: 'owner', reply: KeyStatus },
  'POST /api/v1/keys/rotate': {
    summary: 'Replace the master key and the data keys',
    who: 'owner',
    body: RotationInput,
    reply: Rotation,
  },
  'GET /api/v1/audit/verify': {
    summary: 'Check that no audit row was edited, removed or inserted',
    who: 'owner',
    query: z.object({ head: KeptHead.optional() }),
    reply: Verification,
  },
  'GET /api/v1/audit/export': {
    summary: 'All matching audit rows, oldest first, as JSON Lines or CSV',
    who: 'member',
    query: AuditExport,
    reply: 'raw',
  },
} satisfies Routes;

export const backupRoutes = {
  'GET /api/v1/backup': { summary: 'A backup of everything, sealed under the master key', who: 'owner', reply: 'raw' },
} satisfies Routes;
