import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Site } from '../../../src/contract/api/sites.ts';
import type { SiteSection } from '../../shell/slots.ts';
import { DrasticActions } from '../../ui/drastic-actions.tsx';
import { destroying } from '../../ui/impact.tsx';

export default { order: 100, component: Disconnect } satisfies SiteSection;

function Disconnect({ site: { id, name, editable, hasLogin, passkey } }: { site: Site }): ReactNode {
  const [, navigate] = useLocation();
  if (!editable) return null;
  const forget = {
    verb: 'Remove passkey',
    effect:
      'Deletes the passkey for good. Make sure that the account has another way in, and remove it at the site too.',
    done: 'Passkey removed',
    danger: true,
    ...destroying('DELETE /api/v1/sites/{id}/passkey', { id }),
  } as const;
  return (
    <DrasticActions
      title="Disconnect"
      name={name}
      actions={[
        {
          verb: 'Reset',
          effect: `Drops the session. ${hasLogin ? 'The next use signs in anew.' : 'No login is stored, so you will have to connect it again.'}`,
          done: 'Session dropped',
          ...destroying('POST /api/v1/sites/{id}/reset', { id }),
        },
        ...(passkey ? [forget] : []),
        {
          verb: 'Revoke',
          effect: `Deletes the login${passkey ? ', its passkey' : ''} and the session, and refuses every agent at once. The grants stay for a reconnect.`,
          done: 'Access revoked',
          danger: true,
          ...destroying('POST /api/v1/sites/{id}/revoke', { id }),
        },
        {
          verb: 'Delete',
          effect: 'Deletes the site with its login, session and grants. Its activity stays on record.',
          done: 'Site deleted',
          danger: true,
          ...destroying('DELETE /api/v1/sites/{id}', { id }, () => navigate('/sites')),
        },
      ]}
    />
  );
}
