import type { ReactNode } from 'react';
import { PageHeader } from '../../ui/page-header.tsx';
import { Providers } from './providers.tsx';
import { Servers } from './servers.tsx';

export default function Models(): ReactNode {
  return (
    <>
      <PageHeader
        title="Models"
        description="What built-in agents think with, and the tools that they get beside websites."
      />
      <Providers />
      <Servers />
    </>
  );
}
