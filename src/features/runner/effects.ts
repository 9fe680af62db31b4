import { KeyporterError } from '../../contract/errors.ts';
import { browserAct } from '../../tools/browser-act.ts';
import type { ToolCall } from '../../tools/call.ts';
import { runProcedure } from '../../tools/run-procedure.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { Toolbox, ToolOutput } from '../../tools/tool.ts';

export type CallTool = (toolbox: Toolbox, run: Run, call: ToolCall) => Promise<ToolOutput>;

export const MAY_HAVE_CHANGED =
  'A site may have changed: check the transcript and the site before you repeat the task.';

/** Whether a turn may have changed a site: it has sent a write, or steps are under way. */
export class Effects {
  readonly callTool: CallTool;
  readonly close: () => unknown;
  #hasWritten = false;
  #isActing = false;

  constructor(run: Run, callTool: CallTool) {
    const { witnesses } = run.browsers.memory.writes;
    const witness = (): void => {
      this.#hasWritten = true;
    };
    witnesses.add(witness);
    this.close = () => witnesses.delete(witness);
    this.callTool = (toolbox, caller, call) => {
      this.#isActing = call.name === browserAct.name || call.name === runProcedure.name;
      return callTool(toolbox, caller, call).finally(() => {
        this.#isActing &&= call.signal.aborted;
      });
    };
  }

  /** What ended the turn, with a warning if trying again could do something twice. An interruption always has it. */
  warnOf(error: unknown): unknown {
    const needsWarning = error instanceof KeyporterError && error.code !== 'run_interrupted';
    if (!needsWarning || !(this.#hasWritten || this.#isActing)) return error;
    return new KeyporterError(error.code, `${error.message} ${MAY_HAVE_CHANGED}`, { closedHost: error.closedHost });
  }
}
