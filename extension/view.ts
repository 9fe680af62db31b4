/** A `data-step` of window.html. */
type Step = 'allow' | 'save' | 'saved' | 'unverified';

function all(selector: string): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(selector)];
}

export function showStep(step: Step): void {
  for (const part of all('[data-step]')) part.hidden = !part.dataset.step?.split(' ').includes(step);
}

export function fill(name: 'gateway' | 'site' | 'parents' | 'problem', text: string): void {
  for (const place of all(`[data-text="${name}"]`)) place.textContent = text;
}

export function fillList(id: string, items: string[]): void {
  const rows = items.map((textContent) => Object.assign(document.createElement('li'), { textContent }));
  document.getElementById(id)?.replaceChildren(...rows);
}

export function showProblem(text: string): void {
  fill('problem', text);
}

/** Runs `work` for a button, which ignores presses until it is done. */
export function onPress(id: string, work: () => Promise<void>): void {
  const button = document.getElementById(id);
  button?.addEventListener('click', async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = 'true';
    showProblem('');
    await work().catch((error: Error) => showProblem(error.message));
    button.ariaDisabled = null;
  });
}
