import type { WidgetEvent } from '../../../contract/api/channels.ts';
import { element, iconButton } from './element.ts';
import { type Appearance, type Line, Refusal } from './line.ts';
import { renderMarkdown } from './markdown.ts';
import { STYLES } from './styles.ts';

const OFFLINE = 'The chat cannot be reached. Check your connection and try again.';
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
  readonly #problem = element('p', { className: 'problem', role: 'alert' });
  readonly #input = element('textarea', { rows: 1, placeholder: 'Write a message', ariaLabel: 'Your message' });
  readonly #launcher: HTMLButtonElement;
  readonly #dialog: HTMLDialogElement;
  #following = new AbortController();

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
    this.#problem.textContent = '';
    this.#draft.hidden = true;
    if (this.#greeting) this.#add('reply', this.#greeting);
  }

  /** The text stays in the box until the gateway has it. */
  async #send(): Promise<void> {
    const input = this.#input;
    if (!input.value.trim() || input.readOnly) return;
    input.readOnly = true;
    try {
      await this.#line.send(input.value);
      input.value = '';
      void this.#follow();
    } catch (error) {
      this.#complain(error);
    } finally {
      input.readOnly = false;
    }
  }

  async #follow(): Promise<void> {
    this.#following.abort();
    this.#following = new AbortController();
    const { signal } = this.#following;
    this.#problem.textContent = '';
    try {
      for await (const event of this.#line.follow(signal)) this.#show(event);
    } catch (error) {
      if (signal.aborted) return;
      this.#draft.hidden = true;
      this.#complain(error);
    }
  }

  #show({ event, data }: WidgetEvent): void {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
    const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    this.#draft.hidden = event !== 'draft';
    if (event === 'draft') this.#draft.replaceChildren(...renderMarkdown(data.text));
    else if (event !== 'end') this.#add(event, data.text);
    if (atEnd || event === 'message') this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  #add(kind: 'message' | 'reply', text: string): void {
    const speaker = element('span', { className: 'speaker' }, kind === 'message' ? 'You: ' : 'Assistant: ');
    this.#log.append(
      element('div', { className: kind }, speaker, ...(kind === 'message' ? [text] : renderMarkdown(text))),
    );
  }

  #complain(error: unknown): void {
    this.#problem.textContent = error instanceof Refusal ? error.message : OFFLINE;
  }
}
