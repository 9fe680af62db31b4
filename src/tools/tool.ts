import type { z } from 'zod';
import type { ToolListing, ToolResult } from '../contract/api/tools.ts';
import type { Access } from '../core/core.ts';
import type { Lease, LeaseRequest } from '../core/lease/lease.ts';
import type { Inboxes } from '../features/mail/inboxes.ts';
import type { Transcripts } from '../features/transcripts/transcripts.ts';
import type { PageCopies } from './page-copies.ts';
import type { Run } from './runs/run.ts';
import type { Runs } from './runs/runs.ts';

/** What every tool call works with. `src/main` makes one for each gateway. */
export interface Toolbox {
  access: Access;
  runs: Runs;
  pages: PageCopies;
  transcripts: Transcripts;
  inboxes: Inboxes;
}

/** What a tool works with during one call. */
export interface ToolContext extends Toolbox {
  run: Run;
  signal: AbortSignal;
  /** Leases a site in this tool's name. From then on the call's result and errors pass through that lease's redactor. */
  lease(request: Omit<LeaseRequest, 'action'>): Promise<Lease>;
}

/** A tool is declared once, and served over MCP, REST and the runner. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  /** Part of every prompt, so keep it short. */
  description: string;
  /** What an agent's grants must allow for the tool to be offered. */
  needs: 'nothing' | 'site' | 'browser';
  annotations: ToolListing['annotations'];
  input: Input;
  call(input: z.output<Input>, context: ToolContext): Promise<ToolResult>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}
