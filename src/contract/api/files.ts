import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { component, PageSize, type Routes, Time } from './route.ts';

export const FileSource = z
  .enum(['download', 'fetch', 'agent', 'member'])
  .describe('`agent` is a file that `put_file` made, and `member` one that a member gave');
export type FileSource = z.output<typeof FileSource>;

export const FileSummary = component('File', {
  id: z.string(),
  handle: z.string().nullable().describe('What an agent calls it. Null if no run or agent has been given it'),
  name: z.string(),
  bytes: z.int(),
  source: FileSource,
  runId: z.string().nullable(),
  agentId: z.string().nullable(),
  masked: z.boolean().describe("It differs from the original: secrets, or a persona's details, are masked in it"),
  gone: z.string().nullable().describe('Why its content cannot be had'),
  createdAt: Time,
  expiresAt: Time,
});
export type FileSummary = z.output<typeof FileSummary>;

export const FileId = z.string().regex(/^file_[\da-f]{16}$/, "must be a file's id");

const RunName = z.string().min(1).max(100);

export const fileRoutes = {
  'GET /api/v1/files': {
    summary: "List the caller's files and those of their runs, newest first",
    who: 'member',
    query: z.object({
      run: RunName.optional().describe("A run's id or label"),
      agent: z.string().optional(),
      handle: z.string().max(100).optional(),
      limit: PageSize,
    }),
    reply: z.array(FileSummary),
  },
  'PUT /api/v1/files': {
    summary: "Store a file: for one run, for the caller's runs of an agent, or to start a run with",
    who: 'member',
    query: z.object({
      name: z.string().min(1).max(1000),
      agent: z.string().optional(),
      run: RunName.optional().describe("The id of a run that is under way, or with `agent` a run's label"),
    }),
    body: 'bytes',
    mostBytes: LIMITS.fileBytes,
    reply: FileSummary,
    status: 201,
  },
  'GET /api/v1/files/{id}': { summary: 'Show a file', who: 'member', reply: FileSummary },
  'GET /api/v1/files/{id}/content': { summary: "Get a file's bytes", who: 'member', reply: 'raw' },
  'DELETE /api/v1/files/{id}': { summary: "Delete a file's content", who: 'member', destroys: true },
} satisfies Routes;
