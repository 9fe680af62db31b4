import { Line } from './line.ts';
import { Panel } from './panel.ts';

/** Runs in the customer's page. Where the gateway refuses the page, nothing is shown and the console says why. */
export async function start(script: HTMLScriptElement): Promise<void> {
  const line = new Line(new URL(`/channels/${script.dataset.channel}/widget`, script.src).href);
  const look = await line.look();
  if (!document.body) await new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));
  document.body.append(new Panel(line, look).host);
}
