import { ChevronLeft, ChevronRight, Pause, Play, Radio, ScrollText } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { TranscriptStep } from '../../../src/contract/api/transcripts.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { ErrorNote } from '../../ui/notice.tsx';
import { useSteps } from './follow.ts';
import { StepDetail } from './step.tsx';
import { StepList } from './step-list.tsx';

const PLAY_MS = 1500;

export function Replay({ runId, isLive }: { runId: string; isLive: boolean }): ReactNode {
  const { steps, isWhole, isCutOff, error } = useSteps(runId);
  const waiting = isWhole ? (
    <EmptyState icon={ScrollText} title="No steps are kept">
      Transcripts are deleted after a time that the operator sets.
    </EmptyState>
  ) : (
    <Loading label={isLive ? 'Waiting for the first step' : 'Loading'} />
  );
  return (
    <Card title="Transcript" description="Stored secrets and personal details were masked before it was kept." flush>
      <ErrorNote error={error} />
      {isCutOff && <Loading label="Reconnecting" />}
      {steps.length > 0 ? <Player runId={runId} steps={steps} isLive={isLive} /> : !error && !isCutOff && waiting}
    </Card>
  );
}

/** A run that is under way shows its latest step until another is chosen. One that is over starts at its first. */
function Player({ runId, steps, isLive }: { runId: string; steps: TranscriptStep[]; isLive: boolean }): ReactNode {
  const [chosen, setChosen] = useState(isLive ? undefined : 0);
  const [wantsPlay, setWantsPlay] = useState(false);
  const last = steps.length - 1;
  const index = chosen ?? last;
  const isPlaying = wantsPlay && index < last;
  useEffect(() => {
    const timer = isPlaying ? setTimeout(() => setChosen(index + 1), PLAY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isPlaying, index]);

  function choose(wanted: number): void {
    setWantsPlay(false);
    setChosen(Math.max(0, Math.min(last, wanted)));
  }
  function togglePlay(): void {
    if (index === last) setChosen(0);
    setWantsPlay(!isPlaying);
  }
  return (
    <>
      <div className="toolbar replay-controls" data-repeats>
        <Button small icon={ChevronLeft} aria-label="Previous step" onClick={() => choose(index - 1)} />
        <Button small icon={isPlaying ? Pause : Play} aria-label={isPlaying ? 'Pause' : 'Play'} onClick={togglePlay} />
        <Button small icon={ChevronRight} aria-label="Next step" onClick={() => choose(index + 1)} />
        <input
          type="range"
          aria-label="Step"
          min={1}
          max={steps.length}
          value={index + 1}
          onChange={({ target }) => choose(target.valueAsNumber - 1)}
        />
        <span className="muted">
          Step {(index + 1).toLocaleString()} of {steps.length.toLocaleString()}
        </span>
        {isLive && chosen !== undefined && (
          <Button small icon={Radio} onClick={() => setChosen(undefined)}>
            Follow live
          </Button>
        )}
      </div>
      <div className="replay">
        <StepList steps={steps} index={index} onChoose={choose} />
        <StepDetail runId={runId} step={steps[index] as TranscriptStep} />
      </div>
    </>
  );
}
