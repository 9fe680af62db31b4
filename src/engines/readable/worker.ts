import { parentPort } from 'node:worker_threads';
import { KeyporterError } from '../../contract/errors.ts';
import { Redactor } from '../../core/redact/redactor.ts';
import { convert } from './convert.ts';
import { Credentials } from './credentials/credentials.ts';
import { withoutSecrets } from './file-secrets.ts';
import { type MaskedLink, type MaskWatcher, RunRedactor } from './run-redactor.ts';
import type { Done, Job, ReadJob, ReadOutcome } from './workers.ts';

async function read({ run, task, ...job }: ReadJob): Promise<Done> {
  const seen = { hasMasked: false, links: [] as MaskedLink[] };
  const watcher: MaskWatcher = {
    noteMask: () => {
      seen.hasMasked = true;
    },
    keep: (link) => seen.links.push(link),
  };
  const known = Redactor.from(job.redactor);
  const credentials = new Credentials(run?.credentials);
  const redactor = run
    ? new RunRedactor(known, { followed: Redactor.from(run.followed), credentials }, run.setting, watcher)
    : known;
  const result = await ('read' in task
    ? convert({ ...task.read, redactor })
    : withoutSecrets({ ...task.screen, redactor }));
  return { result, ...seen, credentials: credentials.export().known };
}

async function perform(job: Job): Promise<ReadOutcome> {
  try {
    return 'query' in job ? { result: await (await import('./sql/query.ts')).answer(job.query) } : await read(job);
  } catch (error) {
    // An error's class does not survive the way back, and any other's message may quote the unmasked document.
    if (error instanceof KeyporterError) return { code: error.code, detail: error.message };
    return { code: 'unreadable_content', detail: 'This document could not be read. Ask the site for another format.' };
  }
}

// PDF.js looks pages up ahead of time and abandons those that fail, which would end this thread in the middle of a job.
process.on('unhandledRejection', () => {});
parentPort?.on('message', async (job: Job) => parentPort?.postMessage(await perform(job)));
