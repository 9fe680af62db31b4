import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FileSource, FileSummary } from '../../../src/contract/api/files.ts';
import { sizeInWords } from '../../../src/contract/file-name.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { readBlob } from '../../api/streams.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { ErrorNote } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';

const SOURCES: Record<FileSource, string> = {
  download: 'Downloaded',
  fetch: 'Fetched',
  agent: 'Written by the agent',
  member: 'Given to the run',
};
/** Long enough for any browser to have begun saving. */
const SAVING_MS = 60_000;

const COLUMNS: Column<FileSummary>[] = [
  {
    header: 'Name',
    cell: ({ name, masked }) => (
      <div className="file-name">
        <bdi>{name}</bdi>
        {masked && <p className="hint">Not the original: secrets or personal details are masked in it.</p>}
      </div>
    ),
  },
  { header: 'Handle', cell: ({ handle }) => <code>{handle}</code> },
  { header: 'Size', cell: ({ bytes }) => sizeInWords(bytes) },
  { header: 'Source', cell: ({ source }) => SOURCES[source] },
  {
    header: 'Expires',
    cell: ({ gone, expiresAt }) => (gone ? <span className="muted">{gone}</span> : <RelativeTime time={expiresAt} />),
  },
  { header: 'Actions', actions: true, cell: (file) => !file.gone && <Actions file={file} /> },
];

/** A run without files shows nothing of them. Give it a new key when the run ends, so that it looks once more. */
export function RunFiles({ runId, isLive }: { runId: string; isLive: boolean }): ReactNode {
  const query = { run: runId, limit: 1000 };
  const { data: files = [], error } = useRead('GET /api/v1/files', { query }, { every: isLive && 3000 });
  if (files.length === 0) return <ErrorNote error={error} />;
  return (
    <Card title="Files" flush>
      <Table label="Files" columns={COLUMNS} rows={files.toReversed()} rowKey={({ id }) => id} step={10} />
    </Card>
  );
}

function Actions({ file: { id, name } }: { file: FileSummary }): ReactNode {
  const save = useTask(
    async () => {
      const href = URL.createObjectURL(await readBlob(await call('GET /api/v1/files/{id}/content', { id })));
      Object.assign(document.createElement('a'), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
    },
    { toastError: true },
  );
  return (
    <Button small icon={Download} aria-label={`Download ${name}`} busy={save.isPending} onClick={() => save.mutate()}>
      Download
    </Button>
  );
}
