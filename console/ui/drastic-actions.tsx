import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Card } from './card.tsx';
import { confirm } from './confirm.tsx';
import type { Destroyer } from './impact.tsx';

interface DrasticAction extends Destroyer {
  verb: string;
  /** What it does. It is shown beside the button and again before going ahead. */
  effect: string;
  done: string;
  danger?: true;
}

/** The last card of a thing's page: what cannot be undone, each confirmed first. */
export function DrasticActions({
  title,
  name,
  actions,
}: {
  title: string;
  name: string;
  actions: DrasticAction[];
}): ReactNode {
  return (
    <Card title={title} flush>
      {actions.map(({ verb, effect, ...question }) => (
        <div key={verb} className="drastic-action">
          <p className="grow muted">{effect}</p>
          <Button onClick={() => confirm({ title: `${verb} ${name}?`, body: effect, action: verb, ...question })}>
            {verb}
          </Button>
        </div>
      ))}
    </Card>
  );
}
