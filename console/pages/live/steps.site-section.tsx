import type { ReactNode } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import type { SiteSection } from '../../shell/slots.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';

export default { order: 15, component: SignInSteps } satisfies SiteSection;

function SignInSteps({ site: { id, editable } }: { site: Site }): ReactNode {
  const { data } = useRead('GET /api/v1/sites/{id}/sign-in-steps', { id }, { enabled: editable });
  if (!data?.shownAt) return null;
  const forget = (): void =>
    confirm({
      title: 'Forget these steps?',
      body: 'Keyporter then looks for the form by itself again.',
      action: 'Forget',
      run: () => call('DELETE /api/v1/sites/{id}/sign-in-steps', { id }),
    });
  return (
    <Card
      title="Sign-in steps"
      description="Keyporter signs in as it was shown in the live view."
      actions={<Button onClick={forget}>Forget</Button>}
    >
      <ol>
        {[...data.steps.entries()].map(([place, step]) => (
          <li key={place}>{step}</li>
        ))}
      </ol>
    </Card>
  );
}
