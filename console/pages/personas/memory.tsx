import type { ReactNode } from 'react';
import type { Persona } from '../../../src/contract/api/personas.ts';
import { Badge } from '../../ui/badge.tsx';

export function Memory({ persona }: { persona: Persona }): ReactNode {
  return persona.persistent ? <Badge tone="info">Persistent</Badge> : <Badge>Starts fresh</Badge>;
}
