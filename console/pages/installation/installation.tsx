import type { ReactNode } from 'react';
import { inOrder, type Section } from '../../shell/slots.ts';
import { PageHeader } from '../../ui/page-header.tsx';

/** Any page's folder adds a card here with a file `X.installation-section.tsx`, whose default export is a `Section`. */
const sections = inOrder(
  import.meta.glob<Section>('../*/*.installation-section.tsx', { eager: true, import: 'default' }),
);

export default function Installation(): ReactNode {
  return (
    <>
      <PageHeader title="Installation" description="Settings for this whole gateway. Only its owner sees them." />
      {sections.map((section) => (
        <section.component key={section.key} />
      ))}
    </>
  );
}
