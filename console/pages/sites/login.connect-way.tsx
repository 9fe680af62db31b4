import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useRead } from '../../api/hooks.ts';
import type { ConnectProps, ConnectWay } from '../../shell/slots.ts';
import { Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RequestCard } from '../request/card.tsx';
import { useEnterLogin } from './enter-login.ts';
import { LoginForm } from './login-form.tsx';
import { Problem } from './problem.tsx';

const RELOAD_MS = 2000;

export default {
  order: 10,
  label: 'Store a login',
  description: 'Keyporter signs in for you, and again whenever the session ends.',
  icon: KeyRound,
  component: StoreLogin,
} satisfies ConnectWay;

function StoreLogin({ site, onDone }: ConnectProps): ReactNode {
  const entering = useEnterLogin(site, { onSignedIn: onDone });
  const hasStopped = entering.isError || entering.data?.signedIn === false;
  const { data: requests } = useRead(
    'GET /api/v1/requests',
    { query: { site: site.id, all: 'true' } },
    { every: hasStopped && RELOAD_MS },
  );
  const [heldId, setHeldId] = useState<string>();
  const held = hasStopped ? requests?.find((request) => request.held) : undefined;
  if (held && held.id !== heldId) setHeldId(held.id);
  // The person has since given the code, or taken the step, that the sign-in stopped at.
  if (requests?.some(({ id, status }) => id === heldId && status === 'done')) {
    return (
      <Form submit="Done" onSubmit={onDone}>
        <Notice tone="success" title={`${site.name} is signed in`} />
      </Form>
    );
  }
  if (held) return <RequestCard id={held.id} />;
  return (
    <div className="stack">
      <LoginForm site={site} entering={entering} />
      {entering.data?.signedIn === false && <Problem site={site} onSignedIn={onDone} hasForm />}
    </div>
  );
}
