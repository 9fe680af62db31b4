import type { ReactNode } from 'react';
import type { Named } from '../../src/contract/api/route.ts';

const SHOWN = 2;

/** A table cell's worth of a list: the first names, and how many more there are. */
export function NameList({ things }: { things: Named[] }): ReactNode {
  if (things.length === 0) return <span className="muted">None</span>;
  return (
    <>
      {things
        .slice(0, SHOWN)
        .map(({ name }) => name)
        .join(', ')}
      {things.length > SHOWN && <span className="muted"> and {(things.length - SHOWN).toLocaleString()} more</span>}
    </>
  );
}
