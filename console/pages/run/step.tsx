import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { TranscriptStep } from '../../../src/contract/api/transcripts.ts';
import { call } from '../../api/call.ts';
import { readBlob, useBlobUrl } from '../../api/streams.ts';
import { Badge } from '../../ui/badge.tsx';
import { Facts } from '../../ui/card.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { ErrorNote, Sentence } from '../../ui/notice.tsx';
import { spelledOut } from '../../ui/words.ts';

export function titleOf(step: TranscriptStep): string {
  return 'tool' in step ? step.tool : spelledOut(step.kind);
}

/** Pages and mail are untrusted, so they are shown as plain text, without links. */
export function StepDetail({ runId, step }: { runId: string; step: TranscriptStep }): ReactNode {
  return (
    <section className="step stack" aria-label="Current step">
      <div className="row">
        <h3>{titleOf(step)}</h3>
        {step.kind === 'tool' && step.error && <Badge tone="danger">{spelledOut(step.error)}</Badge>}
        <span className="hint">
          {new Date(step.at).toLocaleTimeString()}
          {step.kind === 'tool' && ` · ${step.ms.toLocaleString()} ms`}
        </span>
      </div>
      {step.hasPicture && <Picture runId={runId} position={step.position} />}
      <Content step={step} />
    </section>
  );
}

function Content({ step }: { step: TranscriptStep }): ReactNode {
  if (step.kind === 'model') return <Markdown text={step.text} />;
  if (step.kind === 'outcome') {
    return (
      <>
        {step.problem && (
          <p className="prose">
            <Sentence text={step.problem.detail} />
          </p>
        )}
        {step.answer && <Markdown text={step.answer} />}
      </>
    );
  }
  if (step.kind === 'begun') {
    return (
      <>
        <Text label="Steps" text={step.text} />
        <p className="hint">No result is on record yet. If the run is over, check on the site what was carried out.</p>
      </>
    );
  }
  if (step.kind === 'mail') {
    return (
      <>
        <Facts facts={{ From: step.from, Subject: step.subject }} />
        <Text label="Message" text={step.text} />
      </>
    );
  }
  if (step.kind !== 'tool') return <p className="prose">{step.text}</p>;
  return (
    <>
      {step.arguments !== '{}' && <Text label="Arguments" text={step.arguments} />}
      <Text label={step.error ? 'Error' : 'Result'} text={step.text} />
    </>
  );
}

function Text({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div className="stack tight">
      <span className="hint">{label}</span>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      <pre tabIndex={0}>{text}</pre>
    </div>
  );
}

function Picture({ runId, position }: { runId: string; position: number }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['picture', runId, position],
    queryFn: async ({ signal }) =>
      readBlob(await call('GET /api/v1/runs/{id}/pictures/{position}', { id: runId, position: `${position}`, signal })),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const url = useBlobUrl(data);
  if (error) return <ErrorNote error={error} />;
  return <div className="step-picture">{url && <img src={url} alt="The page after this step" />}</div>;
}
