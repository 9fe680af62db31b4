import type { Shown } from '../engines/read/open-browser.ts';
import { isWall } from '../engines/walls/judge.ts';
import type { Paging } from './page-copies.ts';
import { type ToolContext, ToolFailure, type ToolOutput, waitsOn } from './tool.ts';

/**
 * Turns what a browser shows into a result. A failed step is an error that still carries the page, to go on from.
 *
 * @param whenGiven Called once a cursor has led to its end.
 */
export function showPage(
  context: ToolContext,
  shown: Shown,
  paging: Paging = {},
  whenGiven?: () => Promise<void>,
): ToolOutput {
  const { siteId, url, title, blocks, whole, done, error, signs } = shown;
  const scope = whole ? [] : [blocks.length > 0 ? 'Only what changed is shown.' : 'Nothing new is shown.'];
  const copy = { siteId, url, title: whole ? title : '', blocks, notes: [...shown.notes, ...scope], whenGiven };
  const result = context.pages.first(context, copy, paging);
  const shows = whole && !paging.find ? 'page' : 'change';
  if (!error) return { ...result, shows, page: signs && { siteId, url, status: signs.status, isWall: isWall(signs) } };
  const detail = `${error.message}${progressInWords(done)}\n\n${result.text}`;
  throw new ToolFailure(error.code, detail, { shows, done, ...waitsOn(error) });
}

export function progressInWords(done: number | undefined): string {
  return done === undefined ? '' : ` Steps carried out: ${done}.`;
}
