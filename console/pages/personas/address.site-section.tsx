import { Inbox, Mail, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SiteAddress } from '../../../src/contract/api/mail.ts';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import type { SiteSection } from '../../shell/slots.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { MailDialog, PasswordlessDialog } from './address-dialogs.tsx';

export default { order: 40, component: ({ site }) => site.editable && <Address site={site} /> } satisfies SiteSection;

function Address({ site }: { site: Site }): ReactNode {
  const query = useRead('GET /api/v1/sites/{id}/address', { id: site.id });
  return (
    <Card
      title="Sign-in mail"
      description="With an address of its own, a sign-in completes e-mailed codes and links by itself."
    >
      <Loaded query={query}>
        {(state) => (state.address || state.keptByOther ? <Made site={site} {...state} /> : <NotMade site={site} />)}
      </Loaded>
    </Card>
  );
}

function NotMade({ site: { id } }: { site: Site }): ReactNode {
  const give = useChange('PUT /api/v1/sites/{id}/address', { toastError: true });
  return (
    <div className="row">
      <Button icon={Mail} busy={give.isPending} onClick={() => give.mutate({ id, body: {} })}>
        Make an address
      </Button>
    </div>
  );
}

function Made({ site, address, passwordless }: { site: Site } & SiteAddress): ReactNode {
  const remove = (): void =>
    confirm({
      title: `Delete the address of ${site.name}?`,
      body: 'Its mail goes with it, and an account that uses it gets no more.',
      action: 'Delete',
      danger: true,
      done: 'Address deleted',
      ...destroying('DELETE /api/v1/sites/{id}/address', { id: site.id }),
    });
  return (
    <>
      {address && <CopyBlock label="Address" text={address} />}
      <p className="muted">
        {address
          ? "Make it the account's address on the website, or forward the website's mail to it."
          : 'Another member made this address. Only they can read its mail, and it serves only a login that they stored.'}
        {passwordless && ' The stored login has no password, and signs in by mail alone.'}
      </p>
      <div className="row">
        {address && (
          <DialogButton icon={Inbox} dialog={(close) => <MailDialog site={site} onClose={close} />}>
            Read mail
          </DialogButton>
        )}
        {address && !passwordless && (
          <DialogButton dialog={(close) => <PasswordlessDialog site={site} onClose={close} />}>
            Sign in without a password
          </DialogButton>
        )}
        <Button variant="quiet" icon={Trash2} onClick={remove}>
          Delete address
        </Button>
      </div>
    </>
  );
}
