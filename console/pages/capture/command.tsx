import { type ReactNode, useState } from 'react';
import type { ConnectProps } from '../../shell/slots.ts';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Tabs } from '../../ui/tabs.tsx';

/** Shows the command, and notices when it has done its work. */
export default function CaptureByCommand({ site, onDone }: ConnectProps): ReactNode {
  const [checkedBefore] = useState(site.checkedAt);
  if (site.status === 'active' && site.checkedAt !== checkedBefore) {
    return (
      <Form submit="Done" onSubmit={onDone}>
        <Notice tone="success" title={`${site.name} is connected`} />
      </Form>
    );
  }
  const command = `keyporter site capture ${site.id}`;
  return (
    <div className="stack">
      <Tabs
        label="Where you run it"
        tabs={{
          "On the gateway's machine": <CopyBlock label="Command" text={command} />,
          'On another machine': (
            <div className="stack tight">
              <CopyBlock label="Command" text={`${command} --gateway ${location.origin}`} />
              <p className="hint">
                Put one of your API keys in <code>KEYPORTER_TOKEN</code> first.
              </p>
            </div>
          ),
        }}
      />
      <p className="muted">
        When you have signed in, press Enter in the terminal. Only what belongs to {site.domains.join(', ')} is
        uploaded, and the window's profile is deleted.
      </p>
    </div>
  );
}
