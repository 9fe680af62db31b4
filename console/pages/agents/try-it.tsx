import './agents.css';
import type { ReactNode } from 'react';
import { KeyporterError } from '../../../src/client/client.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import type { ToolResult } from '../../../src/contract/api/tools.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { SelectField, TextField } from '../../ui/field.tsx';
import { FormValues } from '../../ui/form.tsx';
import { ErrorNote } from '../../ui/notice.tsx';
import { counted } from '../../ui/words.ts';

const MODES = { auto: 'Automatic', article: 'Article only', full: 'Full page' };

type Timed = ToolResult & { ms: number };

/** Calls `authenticated_fetch` as the agent, and shows its answer untouched. */
export function TryIt({ agent, url }: { agent: Named; url: string | undefined }): ReactNode {
  const read = useTask(async (body: Record<string, unknown>): Promise<Timed> => {
    const started = performance.now();
    const result = await call('POST /api/v1/agents/{id}/tools/{tool}', {
      id: agent.id,
      tool: 'authenticated_fetch',
      body,
    });
    return { ...result, ms: Math.round(performance.now() - started) };
  });
  return (
    <>
      <form
        className="stack tight"
        onSubmit={(event) => {
          event.preventDefault();
          read.mutate(argumentsOf(new FormValues(event.currentTarget)));
        }}
      >
        <div className="try-address">
          <TextField label="URL" name="url" inputMode="url" required defaultValue={url} />
          <Button type="submit" variant="primary" busy={read.isPending}>
            Read the page
          </Button>
        </div>
        <details>
          <summary>Options</summary>
          <div className="columns">
            <SelectField label="Mode" name="mode" options={MODES} />
            <TextField label="Find" name="find" optional />
            <TextField label="Site" name="site" optional placeholder="Name or id, if several fit" />
          </div>
        </details>
      </form>
      <ErrorNote error={read.error} agentId={agent.id} />
      {read.error instanceof KeyporterError && read.error.code !== 'gateway_unreachable' && (
        <details>
          <summary>What the agent is told</summary>
          <p className="mono">{`${read.error.code}: ${read.error.message}`}</p>
        </details>
      )}
      {read.data && (
        <Answer agent={agent} result={read.data} onNext={(cursor) => read.mutate({ ...read.variables, cursor })} />
      )}
    </>
  );
}

function argumentsOf(values: FormValues): Record<string, unknown> {
  return {
    url: values.address('url'),
    mode: values.text('mode'),
    find: values.optional('find'),
    site: values.optional('site'),
  };
}

function Answer({
  agent,
  result: { text, image, next, ms },
  onNext,
}: {
  agent: Named;
  result: Timed;
  onNext(cursor: string): void;
}): ReactNode {
  return (
    <figure className="copy-block try-answer">
      <figcaption>
        <span className="grow" role="status">
          {agent.name} gets {counted(text.length, 'character')}, after {ms.toLocaleString()} ms
        </span>
        {next && (
          <Button small onClick={() => onNext(next)}>
            Next part
          </Button>
        )}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section aria-label="What the agent gets" tabIndex={0}>
        <pre>{text}</pre>
        {image && <img src={`data:${image.mimeType};base64,${image.data}`} alt="As the site sent it" />}
      </section>
    </figure>
  );
}
