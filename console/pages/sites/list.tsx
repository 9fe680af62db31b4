import { FileUp, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { NoPassword } from '../account/no-password.tsx';
import { LeftOpen } from '../live/left-open.tsx';
import { ConnectDialog } from './connect.tsx';
import { Guide } from './guide.tsx';
import { ImportLogins } from './import-logins.tsx';
import { AddSite } from './settings.tsx';
import { SiteTable } from './table.tsx';

const RELOAD_MS = 30_000;

export default function SiteList(): ReactNode {
  const query = useRead('GET /api/v1/sites', {}, { every: RELOAD_MS });
  const [adding, setAdding] = useState(false);
  const [connecting, setConnecting] = useState<Site>();
  return (
    <>
      <PageHeader
        title="Website access"
        description="The sites that your agents may use. They get the pages, and never the password or the cookies."
        actions={
          <>
            <DialogButton icon={FileUp} dialog={(close) => <ImportLogins onClose={close} />}>
              Import logins
            </DialogButton>
            <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
              Add site
            </Button>
          </>
        }
      />
      <NoPassword />
      <Loaded query={query}>
        {(sites) => (
          <>
            {sites.map((site) => (
              <LeftOpen key={site.id} site={site} />
            ))}
            <Guide sites={sites} onAdd={() => setAdding(true)} onConnect={setConnecting} />
            {sites.length > 0 && <SiteTable sites={sites} onConnect={setConnecting} />}
          </>
        )}
      </Loaded>
      {adding && <AddSite onClose={() => setAdding(false)} onAdded={setConnecting} />}
      {connecting && <ConnectDialog site={connecting} onClose={() => setConnecting(undefined)} />}
    </>
  );
}
