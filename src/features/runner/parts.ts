import type { Named } from '../../contract/api/route.ts';
import type { RunInput, RunOutcome } from '../../contract/api/runs.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Scope } from '../../core/policy/scope.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { Toolbox } from '../../tools/tool.ts';
import type { FileStore } from '../files/tables.ts';
import type { Transcripts } from '../transcripts/transcripts.ts';
import type { Describing } from './definitions.ts';
import type { Turn } from './loop.ts';
import type { RunnerStore } from './tables.ts';
import type { PlayedPersona, Task } from './tasks.ts';

/** What the runner works with. */
export interface RunnerParts extends RunnerStore, Describing {
  toolbox: Toolbox;
  transcripts: Transcripts;
  files: FileStore;
  /** The way out to providers and MCP servers. */
  fetch: typeof globalThis.fetch;
  visits: Visits;
  /** Knows the passwords that a member has stored. Never another's: the mask would confirm a guess. */
  passwordsOf(memberId: string): Promise<Redactor>;
}

/** A request for runs that has passed its checks. Calling it makes what is still missing, such as the target's site. */
export type Plan = () => Promise<{ agent: Named; tasks: Task[] }>;

/** Runs in which personas visit a target. */
export interface Visits {
  /** Checks a request for them, and changes nothing. */
  plan(member: Member, input: RunInput, agent: Named | undefined): Promise<Plan>;
  begin(runId: string, persona: PlayedPersona): Visit;
}

/** One persona's run. */
export interface Visit {
  /** What it is narrowed to now. */
  scope(): Scope;
  play(parts: RunnerParts, run: Run, task: Task, turn: Turn): Promise<RunOutcome>;
  end(): void;
}
