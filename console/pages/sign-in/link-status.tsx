import type { ReactNode } from 'react';
import { troubleOf } from '../../ui/advice.ts';
import { Button, ButtonLink } from '../../ui/button.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { ErrorNote } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';

/** What is shown while a one-time link is being read, or when it does not work. */
export function LinkStatus({ error }: { error: Error | null }): ReactNode {
  if (!error) return <Loading />;
  if (troubleOf(error).code === 'gateway_unreachable') {
    return <ErrorNote error={error} action={<Button onClick={() => location.reload()}>Try again</Button>} />;
  }
  return (
    <>
      <PageHeader title="This link does not work" />
      <ErrorNote error={error} />
      <ButtonLink href="/">Go to the console</ButtonLink>
    </>
  );
}
