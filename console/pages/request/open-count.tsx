import type { ReactNode } from 'react';
import { useRead } from '../../api/hooks.ts';
import { Count } from '../../ui/badge.tsx';

export function OpenCount(): ReactNode {
  return <Count value={useRead('GET /api/v1/requests', {}, { every: 10_000 }).data?.length} label="open requests" />;
}
