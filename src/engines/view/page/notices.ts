import type { Notice } from '../outline.ts';
import { drawnText, isVisible } from './visible.ts';

const BOXES = '[role=alert], [role=status], [class*=error i], [class*=invalid], [class*=danger], [class*=negative]';
const NO_NOTICE = 'a, button, input, select, textarea, label, h1, h2, h3, h4, h5, h6';
const ERROR = /(?<![a-z])(?:error|invalid)|Error/;
/** A badge or an amount may be red as well. */
const RED_BOX = /^(?=.*(?:danger|negative))(?=.*(?:alert|message|flash|toast|notif|callout))/;
const MOST = { notices: 20, characters: 500 };

/** What the page sets apart as a message. A longer one is left out, since a part of it may be a part of a secret. */
export function noticesShown(): Notice[] {
  const notices: Notice[] = [];
  for (const box of document.querySelectorAll(BOXES)) {
    const names = box.getAttribute('class') ?? '';
    const isError = ERROR.test(names) || RED_BOX.test(names);
    if (!(isError || /^(?:alert|status)$/.test(box.role ?? '')) || box.matches(NO_NOTICE) || !isVisible(box)) continue;
    const text = drawnText(box).trim();
    const isAlert = box.role === 'alert' && !/success|positive|info/.test(names);
    if (text && text.length <= MOST.characters)
      notices.push({ text, tone: isError ? 'error' : isAlert ? 'alert' : 'status' });
    if (notices.length === MOST.notices) break;
  }
  return notices;
}
