import { type ReactNode, useState } from 'react';
import { useIdentity, useRead } from '../../api/hooks.ts';
import type { ConnectProps } from '../../shell/slots.ts';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { Form } from '../../ui/form.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { ErrorNote } from '../../ui/notice.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { SessionVerdict } from '../sites/session-report.tsx';

const RELOAD_MS = 2000;
const ARRIVALS = ['site.store-session', 'site.store-untested-session'];

/** Shows the command, and notices when it has done its work. */
export default function CaptureByCommand({ site, onDone }: ConnectProps): ReactNode {
  const { member, command: own } = useIdentity();
  const log = useRead('GET /api/v1/audit', { query: { site: site.id } }, { every: RELOAD_MS });
  const [before, setBefore] = useState<number>();
  if (before === undefined && log.data && !log.isFetching) setBefore(log.data[0]?.id ?? 0);
  if (before === undefined) return log.error ? <ErrorNote error={log.error} /> : <Loading />;
  const arrival = log.data?.find(({ id, action }) => id > before && ARRIVALS.includes(action));
  if (arrival) {
    return (
      <Form submit="Done" onSubmit={onDone}>
        <SessionVerdict name={site.name} verified={arrival.action === 'site.store-session'} />
      </Form>
    );
  }
  const capture = `site capture ${site.id}`;
  const elsewhere = (
    <div className="stack tight">
      <CopyBlock label="Command" text={`keyporter ${capture} --gateway ${location.origin}`} />
      <p className="hint">
        Install Keyporter there, and put one of your API keys in <code>KEYPORTER_TOKEN</code> first.
      </p>
    </div>
  );
  const here = <CopyBlock label="Command" text={`${own?.line ?? 'keyporter'} ${capture}`} />;
  return (
    <div className="stack">
      {/* Without a key the command acts as the owner. */}
      {member.owner ? (
        <Tabs label="Where you run it" tabs={{ "On the gateway's machine": here, 'On another machine': elsewhere }} />
      ) : (
        elsewhere
      )}
      <p className="muted">
        When you have signed in, press Enter in the terminal. Only what belongs to {site.domains.join(', ')} is
        uploaded, and the window's profile is deleted.
      </p>
    </div>
  );
}
