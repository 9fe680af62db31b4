import { useEffect, useState } from 'react';
import { followRun } from '../../../src/client/follow-run.ts';
import type { TranscriptStep } from '../../../src/contract/api/transcripts.ts';
import { call } from '../../api/call.ts';
import { refresh } from '../../api/queries.ts';

/** A long transcript arrives as thousands of events, which are drawn together. */
const DRAW_MS = 50;

interface Followed {
  steps: TranscriptStep[];
  /** No more steps will come. */
  isWhole: boolean;
  /** The gateway does not answer, and is being asked again. */
  isCutOff?: boolean;
  error?: Error;
}

/** A run's steps so far, growing while it runs. */
export function useSteps(id: string): Followed {
  const [followed, setFollowed] = useState<Followed>({ steps: [], isWhole: false });
  useEffect(() => {
    const leaving = new AbortController();
    const steps: TranscriptStep[] = [];
    let drawing: ReturnType<typeof setTimeout> | undefined;
    const draw = (end?: Partial<Followed>): void => {
      clearTimeout(drawing);
      drawing = undefined;
      if (!leaving.signal.aborted) setFollowed({ steps: [...steps], isWhole: false, ...end });
    };
    const follow = async (): Promise<void> => {
      for await (const { event, data } of followRun({ call }, id, {
        signal: leaving.signal,
        onOutage: () => draw({ isCutOff: true }),
      })) {
        if (event === 'step') addStep(steps, data);
        if (event === 'end') void refresh();
        drawing ??= setTimeout(draw, DRAW_MS);
      }
    };
    follow().then(
      () => draw({ isWhole: true }),
      (error: Error) => draw({ isWhole: true, error }),
    );
    return () => leaving.abort();
  }, [id]);
  return followed;
}

/** A call's result takes the place of the step that announced it. */
function addStep(steps: TranscriptStep[], step: TranscriptStep): void {
  const last = step.kind === 'tool' ? steps.findLastIndex((each) => 'tool' in each) : -1;
  if (steps[last]?.kind === 'begun') steps.splice(last, 1);
  steps.push(step);
}
