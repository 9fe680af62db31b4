import type { Lease } from '../access/lease.ts';
import type { ToolResult } from '../contract/api/tools.ts';
import { KeyporterError } from '../contract/errors.ts';
import type { Run } from '../runs/run.ts';
import type { Transcripts } from '../runs/transcripts.ts';

interface RecordedCall {
  name: string;
  input: unknown;
  /** Those that the call took, by the time that it ends. */
  leases?: Lease[];
}

/** Makes a tool call, the gateway's own or any other, and adds it to the run's transcript. */
export async function recordCall(
  transcripts: Transcripts,
  run: Run,
  { name, input, leases }: RecordedCall,
  call: () => Promise<ToolResult>,
): Promise<ToolResult> {
  const started = performance.now();
  const record = ({ text }: ToolResult, error: string | null): void => {
    const ms = Math.round(performance.now() - started);
    transcripts.add(
      run,
      { kind: 'tool', tool: name, arguments: JSON.stringify(input ?? {}), text, error, ms },
      { leases },
    );
  };
  const result = await call().catch((error: unknown) => {
    if (error instanceof KeyporterError) record({ text: error.message }, error.code);
    else record({ text: "The call failed unexpectedly. The gateway's log has the cause." }, 'internal');
    throw error;
  });
  record(result, null);
  return result;
}
