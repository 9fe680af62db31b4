import type { z } from 'zod';
import type { Mail } from '../contract/api/mail.ts';
import type { RequestKind, RequestStatus } from '../contract/api/requests.ts';
import type { ToolListing, ToolResult } from '../contract/api/tools.ts';
import { type ErrorCode, KeyporterError } from '../contract/errors.ts';
import type { Plan } from '../contract/procedure.ts';
import { type Lease, LeaseRefusal, type LeaseRequest } from '../core/lease/lease.ts';
import type { Engines } from '../engines/engines.ts';
import type { Block } from '../engines/readable/document.ts';
import { ApprovalNeeded } from '../engines/session/run-writes.ts';
import type { PageCopies } from './page-copies.ts';
import type { Run } from './runs/run.ts';
import type { Runs } from './runs/runs.ts';

/** What every tool call works with. `src/main` makes one for each gateway, and has features supply its functions. */
export interface Toolbox {
  engines: Engines;
  runs: Runs;
  pages: PageCopies;
  lastReads: LastReads;
  procedures: ProcedureShelf;
  /** Makes a call, and keeps a record of it however it ends. */
  record(run: Run, sent: SentCall, call: () => Promise<ToolOutput>): Promise<ToolOutput>;
  inboxOf(run: Run): Promise<RunInbox>;
  /** Asks for whatever stands between the run and a URL. Gives nothing if nothing does. */
  askPerson(run: Run, url: URL, reason: string): Promise<Asked | undefined>;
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
  /** What an agent's grants must allow for a built-in run to be offered the tool. */
  needs: 'nothing' | 'site' | 'browser';
  /** It can make a site change something: by the agent's steps, or by opening an address. */
  writesBy?: 'steps' | 'opening';
  annotations: ToolListing['annotations'];
  input: Input;
  /** What a transcript keeps of arguments that are too long for it. They have not been checked yet. */
  keptInput?(input: object): object;
  call(input: z.output<Input>, context: ToolContext): Promise<ToolOutput>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

/** A tool's result, with what the gateway's own code needs to know of it. Outside callers get only `ToolResult`. */
export interface ToolOutput extends ToolResult {
  /** It shows the browser's page: all of it, or something that builds on the last time that all of it was shown. */
  shows?: 'page' | 'change' | undefined;
  /** The page that the browser is on. */
  page?: { siteId: string; url: string; status: number; isWall: boolean } | undefined;
  request?: Asked;
  /** It was asked for changes, and there are none. */
  isUnchanged?: boolean;
  /** Its query has seen only the first pages of a list. */
  missesRows?: boolean;
  /** The site has failed to give some of a page's data. */
  isPartial?: boolean | undefined;
  /** It tells of writes, and its page is only an excerpt. */
  isReceipt?: boolean;
  /** Why some of its pages are missing. */
  failures?: { url: string; error: ToolFailure }[];
}

/** A call that failed, with the same. */
export class ToolFailure extends KeyporterError {
  readonly about: {
    siteId?: string | undefined;
    shows?: ToolOutput['shows'];
    /** With `approval_needed`: the request that the call waits on. */
    request?: Asked;
    /** How many of its steps were carried out. */
    done?: number | undefined;
    /** It has its audit row already. */
    isAudited?: boolean;
  };

  constructor(code: ErrorCode, detail: string, about: ToolFailure['about'], closedHost?: string) {
    super(code, detail, { closedHost });
    this.about = about;
  }
}

/** @param leasedId The site that was being used, if one was. */
export function failureOf(error: KeyporterError, leasedId?: string): ToolFailure {
  const siteId = error instanceof LeaseRefusal ? error.siteId : leasedId;
  const about = { siteId, ...waitsOn(error), ...(error instanceof ToolFailure && error.about) };
  return new ToolFailure(error.code, error.message, about, error.closedHost);
}

/** The request that a failure waits on, if it does. */
export function waitsOn(error: KeyporterError): { request?: Asked } {
  if (!(error instanceof ApprovalNeeded)) return {};
  return { request: { kind: 'write', status: 'open', forUser: true, ...error.request } };
}

/** What a person has been asked for. */
export interface Asked {
  id: string;
  kind: RequestKind;
  status: RequestStatus;
  host: string;
  link: string;
  /** It went to the run's own principal. */
  forUser: boolean;
}

export interface RunInbox {
  address: string;
  /** The message that `next` gave last. */
  latest?: Mail;
  /** Waits for the oldest message that the run has not been given yet. */
  next(waiting: { timeoutMs: number; signal?: AbortSignal }): Promise<Mail | undefined>;
}

/** What an agent was given for a read with `changes`. */
export interface LastRead {
  /** It is compared only with a read on the same terms. */
  terms: string;
  at: string;
  blocks: Block[];
}

export interface LastReads {
  find(id: string): Promise<LastRead | undefined>;
  /** Keeps it for as long as the lease's grant. */
  keep(id: string, lease: Lease, read: LastRead): Promise<void>;
}

export interface KeptProcedure {
  id: string;
  siteId: string;
  name: string;
  /** An agent's words, or a person's. */
  description: string;
  plan: Plan;
  version: number;
  /** The caller's grant names it, as it is now. */
  isGranted: boolean;
}

export interface ProcedureShelf {
  /** Those of these sites, or only the ones with a name. */
  list(agentId: string, siteIds: string[], name?: string): Promise<KeptProcedure[]>;
  /** @returns The agents whose grant no longer covers it. */
  save(lease: Lease, procedure: Pick<KeptProcedure, 'name' | 'description' | 'plan'>): Promise<string[]>;
}

export interface SentCall {
  name: string;
  input: unknown;
  /** Aborts when its caller stops waiting for it. */
  signal?: AbortSignal;
  /** Those that the call took, by the time that it ends. */
  leases?: Lease[];
}
