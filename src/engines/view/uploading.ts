import { getMimeType } from 'hono/utils/mime';
import type { Step } from '../../contract/steps.ts';
import { inPage } from './page-calls.ts';
import { clickOn } from './pointing.ts';
import type { StepContext } from './step-context.ts';
import { textOf } from './typing.ts';

/** Gives the run's own downloads to a file input, to the chooser that a button opens, or to a drop zone. */
export async function upload(context: StepContext, step: Step): Promise<void> {
  const { browser, files } = context.options;
  const sent = textOf(step)
    .trim()
    .split(/[\s,]+/)
    .map((handle) => {
      const { name, bytes } = files.get(handle);
      return {
        name,
        type: getMimeType(name)?.split(';')[0] ?? 'application/octet-stream',
        base64: Buffer.from(bytes).toString('base64'),
      };
    });
  const target = await context.target(step.ref, /file/);
  const { frame, address } = target;
  if (!(await context.inspect(target)).isFileInput) {
    await clickOn(context, target);
    await context.tab.settle();
    const chooser = browser.takeFileChoosers().at(-1);
    if (chooser) return context.ask(() => chooser.frame.callOnNode(chooser.backendNodeId, inPage, 'attachFiles', sent));
  }
  await context.ask(() => frame.call(inPage, 'attach', address, sent));
}
