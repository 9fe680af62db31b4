import { Download, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Link, useLocation, useParams } from 'wouter';
import type { WholeProcedure } from '../../../src/contract/api/procedures.ts';
import { useRead } from '../../api/hooks.ts';
import { useBlobUrl } from '../../api/streams.ts';
import { Button } from '../../ui/button.tsx';
import { Card, Facts } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Grants } from './grants.tsx';
import { TryProcedure } from './try.tsx';
import { YamlDialog } from './yaml.tsx';

export default function ProcedurePage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  return (
    <Loaded query={useRead('GET /api/v1/procedures/{id}', { id, query: {} })}>
      {(procedure) => <Details procedure={procedure} />}
    </Loaded>
  );
}

function Details({ procedure }: { procedure: WholeProcedure }): ReactNode {
  const { name, site, description, savedBy, updatedAt, version, writes, yaml } = procedure;
  const file = useBlobUrl(useMemo(() => new Blob([yaml], { type: 'application/yaml' }), [yaml]));
  const download = (
    <a className="button" href={file} download={`${name}.yaml`}>
      <Download aria-hidden />
      Export
    </a>
  );
  return (
    <>
      <PageHeader
        title={name}
        back={{ href: '/procedures', label: 'Procedures' }}
        actions={procedure.editable && <Actions procedure={procedure} />}
      />
      <Card title="Overview">
        <Facts
          facts={{
            Site: <Link href={`/sites/${site.id}`}>{site.name}</Link>,
            'Saved by': savedBy?.name ?? 'A person',
            Saved: <RelativeTime time={updatedAt} />,
            Version: version,
          }}
        />
        {description && <p>{savedBy ? `${savedBy.name} says: “${description}”` : description}</p>}
        <p>
          {writes.length > 0 ? (
            <>
              It sends <code>{writes.join(', ')}</code>, and no other write.
            </>
          ) : (
            'It sends no write.'
          )}
        </p>
      </Card>
      <Card title="Steps" actions={download}>
        <CopyBlock label="YAML" text={yaml} />
      </Card>
      <Grants procedure={procedure} />
      <TryProcedure procedure={procedure} />
    </>
  );
}

function Actions({ procedure }: { procedure: WholeProcedure }): ReactNode {
  const { id, name } = procedure;
  const [, navigate] = useLocation();
  const remove = (): void =>
    confirm({
      title: `Delete ${name}?`,
      body: 'No agent can run it from then on.',
      action: 'Delete',
      danger: true,
      ...destroying('DELETE /api/v1/procedures/{id}', { id }, () => navigate('/procedures')),
    });
  return (
    <>
      <Button icon={Trash2} aria-label="Delete procedure" onClick={remove} />
      <DialogButton icon={Pencil} dialog={(close) => <YamlDialog before={procedure} onClose={close} />}>
        Edit
      </DialogButton>
    </>
  );
}
