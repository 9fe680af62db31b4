import { actionFailed } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import { oneLine } from '../readable/escape.ts';
import { excerpt, firstFew } from './control-text.ts';
import { named, targetNamed } from './naming.ts';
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
  reading: string;
  /** The refs of what it brought. */
  refs: Set<string>;
  /** What has been picked since. A second click would take it out again. */
  picked: Set<string>;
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
    let outcome = '';
    for (const name of names) outcome = await this.#pick(name);
    this.#context.notes.add(outcome);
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

  async #pick(name: string): Promise<string> {
    const context = this.#context;
    const { frame } = this.#widget;
    const list = await this.#open();
    const { option, page } = await this.#find(list, name);
    const before = await context.ask(() => option.frame.call(inPage, 'holdOption', option.address));
    const { look, selected } = await frame.call(inPage, 'listState');
    const redactor = await context.redactor();
    const isIn = (reading: string): boolean => named(reading.split(/[\n,]/), oneLine, name).length > 0;
    const isChosen =
      before.isTicked || list.picked.has(name) || (before.isSelected && (selected.length > 1 || isIn(list.reading)));
    list.picked.add(name);
    if (isChosen) return this.#outcome(list, true);
    const { documentId } = frame;
    await this.#click(option);
    if (frame.documentId !== documentId || context.tab.dialogs.open)
      return `Picked ${excerpt(name)}, and the page moved on.`;
    let after = await option.frame.call(inPage, 'optionState');
    // It was chosen already, and the click has taken it out.
    if (before.isSelected && after.isShown && !after.isSelected) {
      await this.#click(option);
      after = await option.frame.call(inPage, 'optionState');
    }
    const [now, state] = [await context.snapshot(), await frame.call(inPage, 'listState')];
    const isOpen = await this.#isOpen(list, now);
    const reference = isOpen ? page : list.closed;
    const hasChanged =
      JSON.stringify(now.blocks) !== JSON.stringify(reference.blocks) ||
      (isOpen ? after.look !== before.look : state.look !== look);
    if (isOpen) await frame.call(inPage, 'refocusList');
    else lastOpened.delete(frame);
    if ((!isOpen && isIn(redactor.text(state.text))) || hasChanged || after.isTicked || after.isSelected)
      return this.#outcome(list, isOpen);
    list.picked.delete(name);
    throw actionFailed(
      `The option was clicked, but nothing shows that it was chosen. The list is ${isOpen ? 'still open' : 'closed'}. Read the page.`,
    );
  }

  async #click(target: StepTarget): Promise<void> {
    await clickOn(this.#context, target);
    await this.#context.tab.settle();
  }

  async #outcome({ picked }: OpenList, isOpen: boolean): Promise<string> {
    const redactor = await this.#context.redactor();
    const { text, checked, selected, staysOpen } = await this.#widget.frame.call(inPage, 'listState');
    const marked = [...checked, ...selected].map((each) => oneLine(redactor.text(each)));
    // Its marks are believed if they agree with what was picked.
    const isMarked = [...picked].every((name) => named(marked, (each) => each, name).length > 0);
    const names = [...(isMarked ? new Set(marked) : picked)].map((each) => excerpt(each));
    const what = `${isMarked ? 'Chosen' : 'Picked'}: ${firstFew(names, OPTIONS_SUGGESTED)}.`;
    if (staysOpen) return what;
    if (isOpen)
      return `${what} The list is still open: select more, or press Escape. Some lists save only as they close.`;
    return `${what} The list has closed${text.trim() ? `, and reads ${excerpt(redactor.text(text))}` : ''}.`;
  }

  async #open(): Promise<OpenList> {
    const context = this.#context;
    const { frame } = this.#widget;
    let closed = await context.snapshot();
    const { isExpanded, text } = await frame.call(inPage, 'listState');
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
      reading: isExpanded ? '' : context.options.redactor.text(text),
      refs: new Set(refs),
      picked: new Set<string>(),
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

  async #find(list: OpenList, name: string): Promise<{ option: StepTarget; page: PageSnapshot }> {
    const context = this.#context;
    let page = await context.snapshot();
    let option = await this.#optionNamed(list, page, name);
    if (option) return { option, page };
    const offered = await this.#offered(list, page);
    const box = await this.#searchBox(offered);
    if (box) {
      await typeInto(context, box, name, false);
      page = await context.snapshot();
      option = await this.#optionNamed(list, page, name);
      if (option) return { option, page };
    }
    const found = box
      ? controlsOf(await this.#offered(list, page)).filter(({ control }) => OPTIONS.test(control.role))
      : [];
    // What was searched for must not stay behind as a value or a filter.
    if (box) await typeInto(context, (await focusedTarget(context)) ?? box, '', false);
    const choices = [...new Set([...found.map((each) => each.name), ...optionNames(offered)])].map((each) =>
      excerpt(each),
    );
    if (choices.length === 0)
      throw actionFailed(
        'The element shows no options when it is clicked. Read the page, and click an option by its ref.',
      );
    throw actionFailed(
      `The list is open, and has no option of that name. It offers: ${firstFew(choices, OPTIONS_SUGGESTED)}.`,
    );
  }
}
