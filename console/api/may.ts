import type { Operation } from '../../src/client/client.ts';
import { useIdentity } from './hooks.ts';

/**
 * Whether the viewer's role opens an operation, by the gateway's own word. What they may do to one thing is in that
 * thing's reply, as `editable`. No page works either out from a role.
 *
 * @example const may = useMay(); may('POST /api/v1/invitations') && <Invite />
 */
export function useMay(): (operation: Operation) => boolean {
  const { operations } = useIdentity();
  return (operation) => operations.includes(operation);
}
