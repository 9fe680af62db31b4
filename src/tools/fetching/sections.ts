import { isPath } from '../../core/policy/url.ts';
import { headingBlock } from '../../engines/readable/blocks.ts';
import type { Block } from '../../engines/readable/document.ts';
import { escapeInline } from '../../engines/readable/escape.ts';
import { withColumnLinks } from '../../engines/readable/series/column-links.ts';
import { withoutRepeats } from '../../engines/readable/series/repeats.ts';
import { withShortLinks } from '../../engines/readable/series/short-links.ts';
import { LINKS_ARE_HANDLES } from '../link-handles.ts';
import type { ToolContext } from '../tool.ts';
import type { Series, SeriesPage, Wanted } from './read-series.ts';

/** What is shown under one heading. */
export interface Section {
  number: number;
  page: SeriesPage;
  blocks: Block[];
}

interface Manner extends Pick<Wanted, 'mode'> {
  find?: string | undefined;
  changes?: boolean | undefined;
}

/** Each page has a heading of the first level, and its own headings go one down, so that none can pass for another page. */
export function writeSections(
  { run, pages, engines }: ToolContext,
  sections: Section[],
  all: Series[],
  { find, changes, mode }: Manner,
): { blocks: Block[]; notes: string[] } {
  if (all.length === 1 && all[0]?.pages.length === 1) return { blocks: sections[0]?.blocks ?? [], notes: [] };
  // A search must find a passage on every page that has it, and an address too.
  const isSearched = Boolean(find) && !changes;
  const unrepeated = isSearched ? sections.map(({ blocks }) => blocks) : withoutRepeats(sections);
  // A person needs links that can be clicked, and a handle is known only to this node.
  const isBrief = !isSearched && mode !== 'full' && !run.options.forPerson;
  const usesHandles = isBrief && !engines.nodeId;
  const given = new Set<string>();
  let hasHandles = false;
  function shortened({ url, lease }: SeriesPage, blocks: Block[]): Block[] {
    // The paths of a single series lead on from the result as those of one page do.
    const origin = (all.length > 1 && lease && URL.parse(url)?.origin) || '';
    const ruled = isBrief ? blocks.flatMap((block) => withColumnLinks(block, origin)) : blocks;
    return withShortLinks(ruled, isSearched ? new Set() : given, (target) => {
      if (!origin || !lease || !isPath(target)) return target;
      hasHandles ||= usesHandles;
      return usesHandles ? pages.handles.nameFor(run, { url: origin + target, site: lease.site.id }) : origin + target;
    });
  }
  const blocks = sections.flatMap(({ number, page }, at) => [
    headingBlock(1, `${number}. [${escapeInline(page.title) || 'Untitled'}](${withoutBrackets(page.url)})`),
    ...shortened(page, unrepeated[at] ?? []).map(lowered),
  ]);
  return { blocks, notes: hasHandles ? [LINKS_ARE_HANDLES] : [] };
}

function lowered(block: Block): Block {
  return block.kind === 'heading' ? { ...block, level: Math.min(6, block.level + 1) } : block;
}

function withoutBrackets(url: string): string {
  return url.replaceAll('(', '%28').replaceAll(')', '%29');
}
