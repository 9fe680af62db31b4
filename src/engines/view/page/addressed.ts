import type { ElementAddress } from '../outline.ts';
import type { Obstacle } from '../traits.ts';
import { elementAt } from './registry.ts';

/** Makes a function of an element callable with its address. */
export function addressed<Rest extends unknown[], Result>(
  work: (element: Element, ...rest: Rest) => Result,
): (address: ElementAddress, ...rest: Rest) => Result | Obstacle {
  return (address, ...rest) => {
    const element = elementAt(address);
    return element ? work(element, ...rest) : STALE;
  };
}

export const STALE: Obstacle = { problem: 'stale' };
