// What differs between two reads of a page that has not changed.
import { LINK_TAG } from '../run-redactor.ts';

/** A masked link's tag is its run's, and the words before a whole date change by the hour. */
export const PASSING = new RegExp(
  String.raw`${LINK_TAG.source}|\b(?:(?:\w{1,8} ){1,3}ago|in \w{1,4} \w{1,8}|(?:last|this|next) \w{1,8}|(?:just )?now|yesterday|today|tomorrow)(?= \(\d{4}-)|(?<=[}\]"\w]),$`,
  'gi',
);

export function withoutCounts(text: string): string {
  return text.replace(/ \(\d+\)/g, '');
}
