import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import type { ConnectProps, ConnectWay } from '../../shell/slots.ts';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RequestCard } from '../request/card.tsx';
import { CheckFailure, useCheck } from './check.tsx';
import { LoginFields, loginOf } from './login-fields.tsx';
import { Problem } from './problem.tsx';

export default {
  order: 10,
  label: 'Store a login',
  description: 'Keyporter signs in for you, and again whenever the session ends.',
  icon: KeyRound,
  component: StoreLogin,
} satisfies ConnectWay;

function StoreLogin({ site, onDone }: ConnectProps): ReactNode {
  const check = useCheck(site, onDone);
  function store(values: FormValues): void {
    check.mutate({ after: () => call('PUT /api/v1/sites/{id}/login', { id: site.id, body: loginOf(values) }) });
  }
  const stopped = check.data?.site.problem;
  const requests = useRead('GET /api/v1/requests', { query: { site: site.id } });
  const held = stopped && requests.data?.find((request) => request.held);
  if (held) return <RequestCard id={held.id} />;
  // The person has since given the code, or taken the step, that the sign-in stopped at.
  if (stopped && site.status === 'active') {
    return (
      <Form submit="Done" onSubmit={onDone}>
        <Notice tone="success" title={`${site.name} is signed in`} />
      </Form>
    );
  }
  return (
    <Form submit={check.isPending ? 'Signing in…' : 'Save and sign in'} change={check} onSubmit={store}>
      <LoginFields site={site} />
      <CheckFailure site={site} check={check} />
      {stopped && <Problem site={site} onSignedIn={onDone} />}
    </Form>
  );
}
