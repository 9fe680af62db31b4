import { now } from './clock.ts';

/** How long one element's motion is waited for. What moves for longer is a ticker or an ornament. */
export const MOTION_MS = { moving: 1100, revealing: 2200 };
/** An element that has stood still for this long begins a new motion. */
const PAUSE_MS = 400;
/** An animation takes its next step at most this much after it is due. */
const STEP_MS = 120;
const MOST_ELEMENTS = 20;

/** The properties by which content comes and goes. A change of colour or shadow hides nothing. */
const REVEALING = /^(opacity|visibility|display|(max)?height|gridTemplateRows|clipPath)$/i;
const MOVING = /^(transform|translate|scale|(max)?width|top|right|bottom|left|margin.*)$/i;
const CONTROLS = 'a,button,label,input,select,textarea,[role=button]';

interface Motion {
  since: number;
  seenAt: number;
  opacity: string;
  height: string;
}

const motions = new WeakMap<Element, Motion>();

/** Until when the timer that has just set the styles of these elements counts as an animation that will end. */
export function styledUntil(styled: Node[], periodMs: number): number {
  let until = 0;
  for (const element of [...new Set(styled)].slice(0, MOST_ELEMENTS)) {
    if (!(element instanceof HTMLElement || element instanceof SVGElement)) continue;
    const motion = motionOf(element);
    const { opacity, height } = element.style;
    const reveals = (opacity !== motion.opacity || height !== motion.height) && hasContent(element);
    Object.assign(motion, { opacity, height });
    until = Math.max(until, motion.since + (reveals ? MOTION_MS.revealing : MOTION_MS.moving));
  }
  return Math.min(until, now() + periodMs + STEP_MS);
}

/** When the last transition or animation ends that brings content into view or takes it away. */
export function transitionsUntil(): number {
  let until = 0;
  for (const { effect, playState, playbackRate, currentTime } of document.getAnimations()) {
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || effect.pseudoElement) continue;
    const end = now() + (Number(effect.getComputedTiming().endTime) - Number(currentTime)) / Math.abs(playbackRate);
    // Written so that an animation on a scroll timeline, whose end is no number, is passed over.
    if (!(effect.target && end - now() <= MOTION_MS.revealing)) continue;
    const limitMs = limitOf(effect, effect.target);
    if (limitMs > 0 && end <= motionOf(effect.target).since + limitMs) until = Math.max(until, end);
  }
  return until;
}

/** What a control does under the pointer, and a ripple, bring nothing to read. A curtain over the page does. */
function limitOf(effect: KeyframeEffect, target: Element): number {
  const properties = effect.getKeyframes().flatMap(Object.keys);
  const reveals = properties.some((name) => REVEALING.test(name));
  if (!reveals && !properties.some((name) => MOVING.test(name))) return 0;
  if (target.closest(CONTROLS)?.matches(':hover,:focus') || (!reveals && target.matches(':hover'))) return 0;
  const { width, height } = target.getBoundingClientRect();
  if (!hasContent(target) && width * height < (innerWidth * innerHeight) / 2) return 0;
  return reveals ? MOTION_MS.revealing : MOTION_MS.moving;
}

function hasContent(element: Element): boolean {
  return /\S/.test(element.textContent) || element.querySelector(CONTROLS) !== null;
}

function motionOf(element: Element): Motion {
  const known = motions.get(element);
  const motion =
    known && now() - known.seenAt < PAUSE_MS ? known : { since: now(), seenAt: 0, opacity: '', height: '' };
  motion.seenAt = now();
  motions.set(element, motion);
  return motion;
}
