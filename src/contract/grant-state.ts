import type { Grant } from './api/agents.ts';

export type GrantState = 'on' | 'off' | 'expired' | 'unconfirmed';

export function grantState({
  enabled,
  confirmed,
  expiresAt,
}: Pick<Grant, 'enabled' | 'confirmed' | 'expiresAt'>): GrantState {
  if (!enabled) return 'off';
  if (expiresAt !== null && Date.parse(expiresAt) <= Date.now()) return 'expired';
  return confirmed ? 'on' : 'unconfirmed';
}
