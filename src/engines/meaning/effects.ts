import type { Style } from './markup.ts';

/** For each property, the values that leave nothing of an element to see, as written and as computed. */
const EFFACING = Object.entries({
  clip: /^rect\((?:[01](?:px)?,? *){4}\)/,
  'clip-path': /^(?:inset\((?:50%\)|[^)]*100%)|circle\(0(?:px|%)?[ )]|polygon\((?:0(?:px|%)?,? ?)+\))/,
  transform: /^(?:scale[xy]?\(0\)|matrix\((?:0, 0,|[^,]+, 0, 0, 0,))/,
  scale: /(?:^| )0(?: |$)/,
  filter: /opacity\(0%?\)/,
  'content-visibility': /^hidden/,
});
const TURNED = /rotate[xy]\(-?180deg|^matrix3d\((?:[^,]+, ){10}-1,/;

/** The properties that `isEffaced` asks about. */
export const EFFECTS = [...EFFACING.map(([property]) => property), 'backface-visibility'];

/** Whether an element is cut away, shrunk to nothing or turned from the viewer, with all that is in it. */
export function isEffaced(style: Style): boolean {
  return (
    EFFACING.some(([property, values]) => values.test(style(property))) ||
    (style('backface-visibility') === 'hidden' && TURNED.test(style('transform')))
  );
}
