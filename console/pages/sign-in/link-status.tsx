import type { ReactNode } from 'react';
import { ButtonLink } from '../../ui/button.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { ErrorNote } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';

/** What is shown while a one-time link is being read, or when it does not work. */
export function LinkStatus({ error }: { error: Error | null }): ReactNode {
  if (!error) return <Loading />;
  return (
    <>
      <PageHeader title="This link does not work" />
      <ErrorNote error={error} />
      <ButtonLink href="/">Go to the console</ButtonLink>
    </>
  );
}
