import type { Notice } from '../outline.ts';
import { drawnText, isVisible } from './visible.ts';

const WORDS = ['error', 'invalid', 'danger', 'negative', 'warning', 'success', 'positive'];
const BOXES = ['[role=alert]', '[role=status]', ...WORDS.map((word) => `[class*=${word} i]`)].join();
const NO_NOTICE = 'a, button, input, select, textarea, label, h1, h2, h3, h4, h5, h6';
const ERROR = /(?<![a-z])(?:error|invalid)|Error/;
const MESSAGE = /alert|message|flash|toast|notif|notice|callout/i;
/** Counted by tone, so that many successes hide no error. */
const MOST = { notices: 20, characters: 500 };

/** What the page sets apart as a message. A longer one is left out, since a part of it may be a part of a secret. */
export function noticesShown(): Notice[] {
  const notices: Notice[] = [];
  for (const box of document.querySelectorAll(BOXES)) {
    const tone = toneOf(box);
    const isFull = notices.filter((notice) => notice.tone === tone).length === MOST.notices;
    if (!tone || isFull || box.matches(NO_NOTICE) || !isVisible(box)) continue;
    const text = drawnText(box).trim();
    if (text && text.length <= MOST.characters) notices.push({ text, tone });
  }
  return notices;
}

function toneOf(box: Element): Notice['tone'] | undefined {
  const names = box.getAttribute('class') ?? '';
  const hasRole = box.role === 'alert' || box.role === 'status';
  // A badge, an amount or a row may have a message's colour as well.
  const isMessage = hasRole || MESSAGE.test(names) || (/^\w+$/.test(names) && box.matches('div, p, li:not(td *)'));
  if (ERROR.test(names) || (isMessage && /danger|negative/i.test(names))) return 'error';
  if (!isMessage) return undefined;
  if (/success|positive/i.test(names)) return 'success';
  return /warning/i.test(names) || (box.role === 'alert' && !/info/.test(names)) ? 'alert' : 'status';
}
