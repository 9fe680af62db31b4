import type { ReactNode } from 'react';
import { type ActivitySection, inOrder } from '../../shell/slots.ts';
import { Card } from '../../ui/card.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { UsageChart } from './chart.tsx';
import { Filters, useFilter } from './filters.tsx';
import { Log } from './log.tsx';

const sections = inOrder(
  import.meta.glob<ActivitySection>('../*/*.activity-section.tsx', { eager: true, import: 'default' }),
);

export default function ActivityPage(): ReactNode {
  const filter = useFilter();
  return (
    <>
      <PageHeader
        title="Activity"
        description="Every call by an agent and every change by a person, with what was refused or failed."
      />
      {sections.map((section) => (
        <section.component key={section.key} />
      ))}
      <UsageChart site={filter.site} agent={filter.agent} />
      <Card title="Audit log" flush>
        <Filters />
        <Log key={JSON.stringify(filter)} filter={filter} />
      </Card>
    </>
  );
}
