import './sites.css';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, Suspense, useState } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useRead } from '../../api/hooks.ts';
import { type ConnectWay, inOrder } from '../../shell/slots.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { Problem } from './problem.tsx';
import { connectVerb } from './status.tsx';

const ways = inOrder(import.meta.glob<ConnectWay>('../*/*.connect-way.tsx', { eager: true, import: 'default' }));
const RELOAD_MS = 3000;

/** Offers every way to get a site signed in. */
export function ConnectDialog({ site: given, onClose }: { site: Site; onClose(): void }): ReactNode {
  const { data: site = given } = useRead('GET /api/v1/sites/{id}', { id: given.id }, { every: RELOAD_MS });
  const [title] = useState(`${connectVerb(given)} ${given.name}`);
  const [way, setWay] = useState<ConnectWay>();
  if (way) {
    return (
      <Dialog
        key={way.label}
        title={title}
        description={way.description}
        size={way.wide ? 'full' : 'medium'}
        onClose={onClose}
      >
        <Suspense fallback={<Loading />}>
          <way.component site={site} onDone={onClose} />
        </Suspense>
        <div>
          <Button variant="quiet" small icon={ChevronLeft} onClick={() => setWay(undefined)}>
            Back
          </Button>
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title={title} description="Choose how to sign in. A public site needs none of these." onClose={onClose}>
      <div className="stack tight">
        {ways.map((choice) => (
          <button key={choice.key} type="button" className="way" onClick={() => setWay(choice)}>
            <span className="tile">
              <choice.icon aria-hidden />
            </span>
            <span className="grow">
              <strong>{choice.label}</strong>
              <span className="hint">{choice.description}</span>
            </span>
            <ChevronRight aria-hidden />
          </button>
        ))}
      </div>
      <Problem site={site} onSignedIn={onClose} />
    </Dialog>
  );
}
