import { Globe } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { WebsiteAccess, WebsiteMode } from '../../../src/contract/api/conversations.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { useMay } from '../../api/may.ts';
import { Button, ButtonLink } from '../../ui/button.tsx';
import { Facts } from '../../ui/card.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Checkbox } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';

const MODES: [WebsiteMode, string, string][] = [
  ['off', 'Off', 'Only the sites that its definition lists.'],
  ['ask', 'Ask first', 'A card in the chat, and one tap adds the site.'],
  ['automatic', 'Automatic', 'A site that you name yourself is added at once. Any other still gets the card.'],
];

export function WebsiteAccessButton({ agent }: { agent: Named }): ReactNode {
  const dialog = (close: () => void): ReactNode => (
    <Dialog title="Website access" description={`The sites that ${agent.name} can open.`} onClose={close}>
      <Modes agent={agent} />
      <Listed agent={agent} />
      <div className="form-actions">
        <ButtonLink href={`/agents/${agent.id}`}>Open the agent</ButtonLink>
        <ButtonLink href="/sites">Sites and logins</ButtonLink>
      </div>
    </Dialog>
  );
  return (
    <DialogButton icon={Globe} dialog={dialog}>
      Website access
    </DialogButton>
  );
}

function Listed({ agent: { id } }: { agent: Named }): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/agents/{id}/definition', { id })}>
      {({ connections }) => (
        <Facts facts={{ 'Listed in its definition': <SiteLinks sites={connections.map(({ site }) => site)} /> }} />
      )}
    </Loaded>
  );
}

/** An agent's mode, and the sites that the member has allowed it in conversations. */
export function Modes({ agent: { id } }: { agent: Named }): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/agents/{id}/website-access', { id })}>
      {(access) => (
        <>
          {access.available ? <Choice id={id} access={access} /> : <NotAvailable id={id} />}
          <Facts facts={{ 'Added in your conversations': <SiteLinks sites={access.sites} /> }} />
        </>
      )}
    </Loaded>
  );
}

function Choice({ id, access }: { id: string; access: WebsiteAccess }): ReactNode {
  const change = useChange('PUT /api/v1/agents/{id}/website-access', { done: 'Mode saved' });
  const [picked, setPicked] = useState<WebsiteMode>();
  const chosen = (!change.isError && picked) || access.mode;
  const pick = (mode: WebsiteMode): void => {
    setPicked(mode);
    change.mutate({ id, body: { mode } });
  };
  return (
    <fieldset className="stack tight" disabled={!access.editable}>
      <legend>Adding websites in a conversation</legend>
      {MODES.map(([mode, label, hint]) => (
        <Checkbox
          key={mode}
          type="radio"
          name="mode"
          {...{ label, hint }}
          checked={mode === chosen}
          onChange={() => pick(mode)}
        />
      ))}
      <p className="hint">
        Only the agent's creator and admins choose this, and add sites. Adding allows reading; acting takes a tap of its
        own.
      </p>
      <ErrorNote error={change.error} />
    </fieldset>
  );
}

function NotAvailable({ id }: { id: string }): ReactNode {
  const change = useChange('PUT /api/v1/website-switches/{id}', { toastError: true });
  const turnOn = useMay()('PUT /api/v1/website-switches/{id}') && (
    <Button small busy={change.isPending} onClick={() => change.mutate({ id, body: { on: true } })}>
      Turn on for this agent
    </Button>
  );
  return (
    <Notice tone="neutral" title="Websites from conversations are off" action={turnOn}>
      The installation's owner turns them on, for a workspace or for one agent.
    </Notice>
  );
}

function SiteLinks({ sites }: { sites: Named[] }): ReactNode {
  if (sites.length === 0) return 'None';
  return (
    <span className="row">
      {sites.map(({ id, name }) => (
        <Link key={id} href={`/sites/${id}`}>
          {name}
        </Link>
      ))}
    </span>
  );
}
