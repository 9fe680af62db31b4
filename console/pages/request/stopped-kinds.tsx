import './request.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRead } from '../../api/hooks.ts';
import { MarkAsRead, mayBeMarked } from './kind-actions.tsx';

const MOST_SHOWN = 3;

/**
 * Offers to mark the kind of a write that the audit log has as stopped. A row has only the path, which several kinds may
 * share, so each is named, and one tap marks it only where there is no choice.
 *
 * @param detail As in `POST /orders/7?tab=2`.
 */
export function StoppedKinds({ siteId, detail }: { siteId: string; detail: string }): ReactNode {
  const { data = [] } = useRead('GET /api/v1/write-kinds', { query: { site: siteId } });
  const path = segmentsIn(detail);
  const fitting = data.filter(({ kind, standing, example }) => {
    const pattern = segmentsIn(kind);
    const isAlike = pattern.length === path.length && pattern.every((part, at) => part === '{id}' || part === path[at]);
    return isAlike && standing !== 'allowed' && !example.isOfAccount && detail.startsWith(`${example.method} `);
  });
  return fitting.slice(0, MOST_SHOWN).map((kind) => (
    <div key={kind.id} className="row stopped-kind">
      <Link className="mono write-text" href={`/write-kinds/${kind.id}`}>
        {kind.kind}
      </Link>
      {kind.standing === 'read' && <span className="hint">is now marked as a read</span>}
      {fitting.length === 1 && mayBeMarked(kind) && <MarkAsRead kind={kind} small />}
    </div>
  ));
}

function segmentsIn(line: string): string[] {
  const [, address = ''] = line.toLowerCase().split(/[ ?]/);
  return address.split('/').slice(1).filter(Boolean);
}
