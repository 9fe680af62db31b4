import type { Protocol } from 'devtools-protocol';
import { KeyporterError } from '../../contract/errors.ts';
import { type CdpSession, ProtocolError } from './cdp.ts';
import { pageGone } from './failures.ts';

export interface Point {
  x: number;
  y: number;
}

/** A `?script` bundle, with the type of its exports. */
export interface PageScript<Exports> {
  readonly key: string;
  readonly source: string;
  readonly exports?: Exports;
}

type Arguments<Export> = Export extends (...args: infer List) => unknown ? List : never;
type ArgumentsAfterNode<Export> = Export extends (node: never, ...args: infer List) => unknown ? List : never;
type Result<Export> = Export extends (...args: never) => infer Value ? Awaited<Value> : never;

let scriptCount = 0;

/** What each bundle does on a sample page, so that a spare browser has compiled it before anyone waits for it. */
export const warmUps: ((frame: Frame) => Promise<unknown>)[] = [];

/**
 * Declares a bundle for `Frame.call`. Do it once, at the top of a module.
 *
 * @example const forms = pageScript<typeof import('./page/forms.ts')>(source);
 */
export function pageScript<Exports>(
  source: string,
  warmUp?: (frame: Frame, script: PageScript<Exports>) => Promise<unknown>,
): PageScript<Exports> {
  const key = `keyporter${++scriptCount}`;
  const script = { key, source: `void(globalThis.${key}??=${source})` };
  if (warmUp) warmUps.push((frame) => warmUp(frame, script));
  return script;
}

/** One JavaScript world of one document. */
export interface World {
  id: number;
  uniqueId: string;
  installed: Set<string>;
}

/** What a frame needs from its tab. */
export interface FrameHost {
  /** Rejects as soon as a dialog blocks the page. */
  unlessBlocked<Value>(work: () => Promise<Value>): Promise<Value>;
}

/** The top document of a tab, or an embedded one. The object stays the same when the frame navigates. */
export class Frame {
  readonly id: string;
  readonly parent: Frame | undefined;
  url = 'about:blank';
  /** The origin that the document really has: inherited in `about:blank` and `srcdoc`, and `null` when opaque. */
  origin = 'null';
  /** The registrable domain of its URL, or its host where there is none. */
  site = '';
  /** Changes with each new document. */
  documentId = '';
  detached = false;
  /** For raw commands about this frame's nodes. It changes when the frame moves to another process. */
  session: CdpSession;
  /** The page's own world, and Keyporter's, which shares the DOM and nothing else. */
  worlds: { page?: World; isolated?: World } = {};
  readonly #host: FrameHost;
  /** The bundles that have been called since the last document came. */
  readonly #called = new Set<PageScript<unknown>>();

  constructor(id: string, parent: Frame | undefined, session: CdpSession, host: FrameHost) {
    this.id = id;
    this.parent = parent;
    this.session = session;
    this.#host = host;
  }

  /** Takes the isolated world of a new document. The last one's bundles go in while it loads, when nobody waits for them. */
  enter(world: World): void {
    this.worlds.isolated = world;
    if (!this.parent) for (const script of this.#called) this.#install(script, world);
    this.#called.clear();
  }

  /**
   * Calls an export in the isolated world, in one round trip. Arguments and result travel as JSON, and the module's
   * state lasts as long as the document. Throws `PageGoneError` when the document goes away under the call.
   */
  async call<Exports, Name extends keyof Exports & string>(
    script: PageScript<Exports>,
    name: Name,
    ...args: Arguments<Exports[Name]>
  ): Promise<Result<Exports[Name]>> {
    return this.#invoke(script, name, args);
  }

  /** Like `call`, with a node of this frame as the export's first argument. */
  async callOnNode<Exports, Name extends keyof Exports & string>(
    backendNodeId: number,
    script: PageScript<Exports>,
    name: Name,
    ...args: ArgumentsAfterNode<Exports[Name]>
  ): Promise<Result<Exports[Name]>> {
    return this.#invoke(script, name, args, backendNodeId);
  }

  /** Like `call`, but in the parent frame, with this frame's `<iframe>` element as the export's first argument. */
  async callOnOwner<Exports, Name extends keyof Exports & string>(
    script: PageScript<Exports>,
    name: Name,
    ...args: ArgumentsAfterNode<Exports[Name]>
  ): Promise<Result<Exports[Name]>> {
    const { parent, backendNodeId } = await this.#owner();
    return parent.#invoke(script, name, args, backendNodeId);
  }

  /** Where this frame's top left corner is in the tab's viewport. Throws `PageGoneError` if it is not drawn. */
  async offset(): Promise<Point> {
    if (!this.parent) return { x: 0, y: 0 };
    const { parent, backendNodeId } = await this.#owner();
    let processRoot = parent;
    while (processRoot.parent?.session === parent.session) processRoot = processRoot.parent;
    const [{ model }, base] = await Promise.all([
      this.#ask(() => parent.session.send('DOM.getBoxModel', { backendNodeId })),
      processRoot.offset(),
    ]);
    const [x = 0, y = 0] = model.content;
    return { x: base.x + x, y: base.y + y };
  }

  async #owner(): Promise<{ parent: Frame; backendNodeId: number }> {
    const { parent } = this;
    if (!parent) throw new Error('The top frame has no owner');
    const { backendNodeId } = await this.#ask(() => parent.session.send('DOM.getFrameOwner', { frameId: this.id }));
    return { parent, backendNodeId };
  }

  async #invoke<Value>(script: PageScript<unknown>, name: string, args: unknown[], nodeId?: number): Promise<Value> {
    const world = this.worlds.isolated ?? (await this.#isolatedWorld());
    const nodes = nodeId === undefined ? [] : [await this.#resolve(nodeId, world)];
    this.#called.add(script);
    this.#install(script, world);
    const { result, exceptionDetails } = await this.#ask(() =>
      this.session.send('Runtime.callFunctionOn', {
        // V8 writes JSON several times faster than the protocol walks an object.
        functionDeclaration: `async(name,...args)=>JSON.stringify(await ${script.key}[name](...args))`,
        arguments: [{ value: name }, ...nodes, ...args.map((value) => ({ value }))],
        uniqueContextId: world.uniqueId,
        awaitPromise: true,
      }),
    );
    if (!exceptionDetails) return result.value === undefined ? (undefined as Value) : JSON.parse(result.value);
    // A deadline may have cut the installation short.
    world.installed.delete(script.key);
    throw scriptFailed(name, exceptionDetails);
  }

  /** Evaluated as a script of its own, its compiled code is shared by every document of the process. */
  #install({ key, source }: PageScript<unknown>, world: World): void {
    if (!world.installed.has(key))
      this.session.post('Runtime.evaluate', { expression: source, uniqueContextId: world.uniqueId });
    world.installed.add(key);
  }

  /** A frame that has loaded nothing yet gets its worlds only on demand. */
  async #isolatedWorld(): Promise<World> {
    await this.#ask(() => this.session.send('Page.createIsolatedWorld', { frameId: this.id, worldName: WORLD_NAME }));
    if (!this.worlds.isolated) throw pageGone();
    return this.worlds.isolated;
  }

  async #resolve(backendNodeId: number, world: World): Promise<Protocol.Runtime.CallArgument> {
    const node = { backendNodeId, executionContextId: world.id };
    const { object } = await this.#ask(() => this.session.send('DOM.resolveNode', node));
    return { objectId: object.objectId };
  }

  async #ask<Value>(command: () => Promise<Value>): Promise<Value> {
    try {
      return await this.#host.unlessBlocked(command);
    } catch (error) {
      throw error instanceof ProtocolError ? pageGone() : error;
    }
  }
}

export const WORLD_NAME = 'keyporter';

/** The message of an exception may quote the page, so only its kind is passed on. */
function scriptFailed(name: string, { exception }: Protocol.Runtime.ExceptionDetails): KeyporterError {
  return new KeyporterError(
    'action_failed',
    `Keyporter's script failed on this page (${exception?.className ?? 'error'} in ${name}). Open the page again.`,
    { cause: exception?.description },
  );
}
