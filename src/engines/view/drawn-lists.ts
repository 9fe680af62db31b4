import { isDeepStrictEqual } from 'node:util';
import { actionFailed } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import { oneLine } from '../readable/escape.ts';
import { maskPieces } from '../readable/pieces.ts';
import { aim } from './aiming.ts';
import { excerpt, firstFew } from './control-text.ts';
import { named, targetNamed } from './naming.ts';
import type { ListState } from './page/drawn-lists.ts';
import { inPage } from './page-calls.ts';
import { clickOn } from './pointing.ts';
import type { StepTarget } from './refs.ts';
import type { NamedControl } from './render.ts';
import type { PageSnapshot } from './snapshot.ts';
import type { StepContext } from './step-context.ts';
import { focusedTarget, typeInto } from './typing.ts';

export const OPTIONS_SUGGESTED = 20;
const OPTIONS = /option|item/;

/** A list that a step has opened, and that may stay open for the next. */
interface OpenList {
  documentId: string;
  /** The page before it opened. */
  closed: PageSnapshot;
  /** What the widget read then, masked. */
  reading: string[];
  /** The refs of what it brought. */
  refs: Set<string>;
}

/** How a pick ended: with the list open or closed, or with the page gone on to something else. */
type Outcome = 'open' | 'closed' | 'left';

interface Found {
  option: StepTarget;
  /** The page that shows it. */
  page: PageSnapshot;
  /** The names of all the options. */
  others: string[];
}

function has(texts: string[], name: string): boolean {
  return (
    named(
      texts.flatMap((text) => [text, ...text.split(', ')]),
      (each) => each,
      name,
    ).length > 0
  );
}

function readingOf({ pieces }: ListState): string {
  return pieces.length > 0 ? `, and reads ${excerpt(pieces.join(' '))}` : '';
}

const lastOpened = new WeakMap<Frame, OpenList>();

function controlsOf({ frames }: PageSnapshot): NamedControl[] {
  return frames.flatMap(({ controls }) => controls);
}

function textsOf({ frames }: PageSnapshot): string[] {
  return frames.flatMap(({ pieces }) => pieces).filter((text) => text.trim() !== '');
}

/** What opening a list has brought. A link elsewhere on the page may have an option's name, and must not be clicked. */
function broughtSince(before: PageSnapshot, after: PageSnapshot): PageSnapshot {
  const refs = new Set(controlsOf(before).map(({ ref }) => ref));
  const texts = new Set(textsOf(before));
  const frames = after.frames.map((frame) => ({
    ...frame,
    controls: frame.controls.filter(({ ref }) => !refs.has(ref)),
    pieces: frame.pieces.map((text) => (texts.has(text) ? '' : text)),
  }));
  return { ...after, frames };
}

function optionNames(offered: PageSnapshot): string[] {
  const controls = controlsOf(offered).filter(({ name, control }) => name !== '' && control.value === undefined);
  const options = controls.filter(({ control }) => OPTIONS.test(control.role));
  const names = (options.length > 0 ? options : controls).map(({ name }) => name);
  return names.length > 0 ? names : textsOf(offered);
}

/** Picks options from one list that a page draws itself. */
export class DrawnList {
  readonly #context: StepContext;
  readonly #widget: StepTarget;

  constructor(context: StepContext, widget: StepTarget) {
    this.#context = context;
    this.#widget = widget;
  }

  /** Opens the list unless it is open, searches it if it offers that, and clicks each option that is not chosen yet. */
  async choose(names: string[]): Promise<void> {
    const { frame, address } = this.#widget;
    await this.#context.ask(() => frame.call(inPage, 'holdList', address));
    let outcome: Outcome = 'closed';
    for (const name of names) outcome = await this.#pick(name);
    this.#context.notes.add(await this.#report(names, outcome));
  }

  /** Closes another list that an earlier step left open: it may cover this one, and may save only as it closes. Tells whether there was one. */
  async closeOther(): Promise<boolean> {
    const context = this.#context;
    const { frame, address } = this.#widget;
    const last = lastOpened.get(frame);
    if (!last || (await context.ask(() => frame.call(inPage, 'isHeldList', address)))) return false;
    lastOpened.delete(frame);
    if (last.documentId !== frame.documentId || (await frame.call(inPage, 'listState')).staysOpen) return false;
    if (!(await this.#isOpen(last, await context.snapshot()))) return false;
    await context.tab.keyboard.press('Escape');
    await context.tab.settle();
    context.notes.add('The list that was still open has been closed with Escape.');
    return true;
  }

  async #isOpen({ refs }: OpenList, page: PageSnapshot): Promise<boolean> {
    const { frame } = this.#widget;
    const { isExpanded } = await frame.call(inPage, 'listState');
    return (
      isExpanded ??
      (controlsOf(page).some(({ ref }) => refs.has(ref)) || (await frame.call(inPage, 'optionState')).isShown)
    );
  }

  async #state(): Promise<ListState> {
    const [state, redactor] = await Promise.all([
      this.#widget.frame.call(inPage, 'listState'),
      this.#context.redactor(),
    ]);
    const masked = (pieces: string[]): string[] =>
      maskPieces(pieces, redactor)
        .map((piece) => oneLine(piece ?? ''))
        .filter(Boolean);
    const each = (texts: string[]): string[] => texts.flatMap((text) => masked([text]));
    return { ...state, pieces: masked(state.pieces), checked: each(state.checked), selected: each(state.selected) };
  }

  async #pick(name: string): Promise<Outcome> {
    const context = this.#context;
    const { frame } = this.#widget;
    const list = await this.#open();
    const found = await this.#find(list, name);
    if (!found) return 'open';
    const { option, page, others } = found;
    // What the pointer alone does to an option is no sign that it was chosen.
    await context.tab.mouse.move((await aim(context, option, 'point')).point);
    const before = await context.ask(() => option.frame.call(inPage, 'holdOption', option.address));
    const { look, selected, pieces } = await this.#state();
    const isMarked = before.isSelected && (selected.length > 1 || has(list.reading, name));
    if (before.isTicked || before.isAsPicked || isMarked) return 'open';
    const { documentId } = frame;
    await this.#click(option);
    if (frame.documentId !== documentId || context.tab.dialogs.open) return 'left';
    let after = await option.frame.call(inPage, 'optionState');
    // It was chosen already, and the click has taken it out.
    if (before.isSelected && after.isShown && !after.isSelected) {
      await this.#click(option);
      after = await option.frame.call(inPage, 'optionState');
    }
    const [now, state] = [await context.snapshot(), await this.#state()];
    const isOpen = await this.#isOpen(list, now);
    if (isOpen) await frame.call(inPage, 'refocusList');
    else lastOpened.delete(frame);
    const count = (snapshot: PageSnapshot): number =>
      textsOf(snapshot).filter((text) => has([text.trim()], name)).length;
    const isTaken = isOpen
      ? !after.isShown ||
        after.look !== before.look ||
        after.isTicked ||
        count(now) > count(page) ||
        !isDeepStrictEqual(state.pieces, pieces)
      : has(state.pieces, name) ||
        (!state.pieces.some((piece) => has(others, piece)) &&
          (state.look !== look || !isDeepStrictEqual(now.blocks, list.closed.blocks))) ||
        count(now) > count(list.closed);
    if (!isTaken) {
      const stands = isOpen ? 'is still open' : `has closed${readingOf(state)}`;
      throw actionFailed(
        `The option was clicked, but nothing shows that it was chosen. The list ${stands}. Read the page.`,
      );
    }
    await option.frame.call(inPage, 'notePicked');
    return isOpen ? 'open' : 'closed';
  }

  async #click(target: StepTarget): Promise<void> {
    await clickOn(this.#context, target);
    await this.#context.tab.settle();
  }

  async #report(names: string[], outcome: Outcome): Promise<string> {
    const listed = (texts: string[]): string =>
      firstFew(
        [...new Set(texts)].map((each) => excerpt(each)),
        OPTIONS_SUGGESTED,
      );
    if (outcome === 'left') return `Picked ${listed(names)}, and the page moved on.`;
    const state = await this.#state();
    if (
      outcome === 'closed' &&
      has(state.pieces, names.at(-1) ?? '') &&
      !names.every((name) => has(state.pieces, name))
    )
      throw actionFailed(`The list takes one option at a time. It has closed${readingOf(state)}.`);
    const marked = [...state.checked, ...state.selected];
    // Its marks are believed if they agree with what was picked.
    const what = names.every((name) => has(marked, name)) ? `Chosen: ${listed(marked)}.` : `Picked: ${listed(names)}.`;
    if (state.staysOpen) return what;
    if (outcome === 'closed') return `${what} The list has closed${readingOf(state)}.`;
    return `${what} The list is still open: select more, or press Escape. Some lists save only as they close.`;
  }

  async #open(): Promise<OpenList> {
    const context = this.#context;
    const { frame } = this.#widget;
    let closed = await context.snapshot();
    const { isExpanded, pieces } = await this.#state();
    const known = lastOpened.get(frame);
    if (known && (await this.#isOpen(known, closed))) return known;
    let open = closed;
    if (!isExpanded) {
      open = await this.#toggle();
      // It was open, without saying so, and that click has closed it.
      if (textsOf(open).length < textsOf(closed).length && textsOf(broughtSince(closed, open)).length === 0)
        [closed, open] = [open, await this.#toggle()];
    }
    const refs = controlsOf(broughtSince(closed, open))
      .filter(({ control }) => control.value === undefined)
      .map(({ ref }) => ref);
    const list = {
      documentId: frame.documentId,
      closed,
      reading: isExpanded ? [] : pieces,
      refs: new Set(refs),
    };
    lastOpened.set(frame, list);
    return list;
  }

  async #toggle(): Promise<PageSnapshot> {
    const { frame, address } = this.#widget;
    // Its text, and so its ref, may have changed with the last pick.
    await this.#click({ frame, address: { ...address, id: await frame.call(inPage, 'idOfList') } });
    return this.#context.snapshot();
  }

  /** What the list has brought, and what the page marks as belonging to it. */
  async #offered({ closed }: OpenList, page: PageSnapshot): Promise<PageSnapshot> {
    const { frame } = this.#widget;
    const brought = broughtSince(closed, page);
    const ids = page.frames.find((each) => each.frame === frame)?.controls.map(({ control }) => control.id) ?? [];
    const own = new Set(await frame.call(inPage, 'idsInList', ids));
    const frames = brought.frames.map((each, place) => ({
      ...each,
      controls: (page.frames[place]?.controls ?? []).filter(
        (one) => each.controls.includes(one) || (each.frame === frame && own.has(one.control.id)),
      ),
    }));
    return { ...brought, frames };
  }

  /** A widget may repeat its present choice as an option, so what opening it has brought comes first. */
  async #optionNamed(list: OpenList, page: PageSnapshot, name: string): Promise<StepTarget | undefined> {
    return (
      (await targetNamed(broughtSince(list.closed, page), name, OPTIONS)) ??
      targetNamed(await this.#offered(list, page), name, OPTIONS)
    );
  }

  /** The focus may have stayed in a field that has nothing to do with the list. */
  async #searchBox(offered: PageSnapshot): Promise<StepTarget | undefined> {
    const box = await focusedTarget(this.#context);
    if (!box || !(await this.#context.inspect(box)).isTextInput) return undefined;
    const isOffered = controlsOf(offered).some(({ control }) => control.id === box.address.id);
    return isOffered || (await this.#widget.frame.call(inPage, 'listState')).hasFocus ? box : undefined;
  }

  /** Gives nothing for an option that the list no longer offers because it is chosen. */
  async #find(list: OpenList, name: string): Promise<Found | undefined> {
    const context = this.#context;
    let page = await context.snapshot();
    const offered = await this.#offered(list, page);
    const others = optionNames(offered);
    let option = await this.#optionNamed(list, page, name);
    if (option) return { option, page, others };
    if (has((await this.#state()).pieces, name)) return undefined;
    const box = await this.#searchBox(offered);
    if (box) {
      await typeInto(context, box, name, false);
      page = await context.snapshot();
      option = await this.#optionNamed(list, page, name);
      if (option) return { option, page, others };
    }
    const found = box
      ? controlsOf(await this.#offered(list, page)).filter(({ control }) => OPTIONS.test(control.role))
      : [];
    // What was searched for must not stay behind as a value or a filter.
    if (box) await typeInto(context, (await focusedTarget(context)) ?? box, '', false);
    const choices = [...new Set([...found.map((each) => each.name), ...others])].map((each) => excerpt(each));
    if (choices.length === 0)
      throw actionFailed(
        'The element shows no options when it is clicked. Read the page, and click an option by its ref.',
      );
    throw actionFailed(
      `The list is open, and has no option of that name. It offers: ${firstFew(choices, OPTIONS_SUGGESTED)}.`,
    );
  }
}
