import type { WidgetEvent } from '../../../contract/api/channels.ts';
import { element, iconButton } from './element.ts';
import type { Appearance, Line } from './line.ts';
import { renderMarkdown } from './markdown.ts';
import { troubleOf } from './problems.ts';
import { STYLES } from './styles.ts';

const NEAR_END_PX = 80;

/** The button and the chat that it opens, in a shadow root that keeps the page's styles out. */
export class Panel {
  readonly host = document.createElement('keyporter-widget');
  readonly #line: Line;
  readonly #greeting: string;
  readonly #log = element('div', { role: 'log', ariaLabel: 'Messages' });
  /** Outside the log, so that a screen reader reads a reply once, when it is whole. */
  readonly #draft = element('div', { className: 'reply draft', hidden: true });
  readonly #scroller = element('div', { className: 'messages', tabIndex: 0 }, this.#log, this.#draft);
  readonly #problem = element('div', { className: 'problem', role: 'alert' });
  readonly #input = element('textarea', { rows: 1, placeholder: 'Write a message', ariaLabel: 'Your message' });
  readonly #launcher: HTMLButtonElement;
  readonly #dialog: HTMLDialogElement;
  #following = new AbortController();
  /** The visitor's latest message, to ask again if its reply fails. */
  #asked = '';

  constructor(line: Line, { title, greeting, messageLength }: Appearance) {
    this.#line = line;
    this.#greeting = greeting;
    this.#input.maxLength = messageLength;
    this.#launcher = iconButton('chat', `Open chat: ${title}`, () => this.#open());
    this.#dialog = this.#build(title);
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    const root = this.host.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sheet];
    root.append(element('aside', { ariaLabel: 'Chat' }, this.#launcher, this.#dialog));
    this.#clear();
  }

  #build(title: string): HTMLDialogElement {
    const fresh = iconButton('fresh', 'New conversation', () => this.#startAgain());
    const close = iconButton('close', 'Close chat', () => this.#close());
    const send = iconButton('send', 'Send', () => void this.#send());
    return element(
      'dialog',
      { ariaLabel: title, onkeydown: (event) => this.#press(event), onclose: () => this.#close() },
      element('div', { className: 'top' }, element('h2', {}, title), fresh, close),
      this.#scroller,
      this.#problem,
      element('div', { className: 'compose' }, this.#input, send),
      element('p', { className: 'note' }, 'You are chatting with an AI. Never send a password.'),
    );
  }

  /** The page's own shortcuts must not fire while the visitor types. */
  #press(event: KeyboardEvent): void {
    event.stopPropagation();
    if (event.key === 'Escape') this.#close();
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.target !== this.#input) return;
    event.preventDefault();
    void this.#send();
  }

  /** On a phone it covers the page, which must then be out of the keyboard's reach too. */
  #open(): void {
    this.#dialog[matchMedia('(max-width: 480px)').matches ? 'showModal' : 'show']();
    this.#launcher.hidden = true;
    this.#input.focus();
    void this.#follow();
  }

  #close(): void {
    this.#dialog.close();
    this.#launcher.hidden = false;
    this.#launcher.focus();
  }

  #startAgain(): void {
    this.#following.abort();
    this.#line.forget();
    this.#clear();
    this.#input.focus();
  }

  #clear(): void {
    this.#log.replaceChildren();
    this.#problem.replaceChildren();
    this.#draft.hidden = true;
    if (this.#greeting) this.#add('reply', this.#greeting);
  }

  /** The text stays in the box until the gateway has it. */
  async #send(): Promise<void> {
    const input = this.#input;
    if (!input.value.trim() || input.readOnly) return;
    input.readOnly = true;
    this.#problem.replaceChildren();
    try {
      await this.#line.send(input.value);
      input.value = '';
      void this.#follow();
    } catch (error) {
      this.#complain(error, () => this.#send());
    } finally {
      input.readOnly = false;
    }
  }

  async #follow(): Promise<void> {
    this.#following.abort();
    this.#following = new AbortController();
    const { signal } = this.#following;
    this.#problem.replaceChildren();
    try {
      for await (const event of this.#line.follow(signal)) this.#show(event);
    } catch (error) {
      if (signal.aborted) return;
      this.#draft.hidden = true;
      this.#complain(error, () => this.#follow());
    }
  }

  #show({ event, data }: WidgetEvent): void {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
    const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    this.#draft.hidden = event !== 'draft';
    if (event === 'draft') this.#draft.replaceChildren(...renderMarkdown(data.text));
    else if (event !== 'end') this.#add(event, data.text);
    if (event === 'message') this.#asked = data.text;
    if (event === 'message' || event === 'reply') this.#problem.replaceChildren();
    if (event === 'reply' && data.failed) this.#offer('', 'Ask again', () => this.#askAgain());
    if (atEnd || event === 'message') this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  #add(kind: 'message' | 'reply', text: string): void {
    const speaker = element('span', { className: 'speaker' }, kind === 'message' ? 'You: ' : 'Assistant: ');
    this.#log.append(
      element('div', { className: kind }, speaker, ...(kind === 'message' ? [text] : renderMarkdown(text))),
    );
  }

  #askAgain(): Promise<void> {
    this.#input.value ||= this.#asked;
    return this.#send();
  }

  #complain(error: unknown, retry: () => Promise<void>): void {
    const { text, way } = troubleOf(error);
    if (way === 'retry') this.#offer(text, 'Try again', retry);
    else this.#offer(text, 'Start a new one', () => this.#startAgain());
  }

  #offer(text: string, label: string, act: () => unknown): void {
    const onclick = (): void => {
      this.#input.focus();
      act();
    };
    this.#problem.replaceChildren(element('span', {}, text), element('button', { type: 'button', onclick }, label));
  }
}
