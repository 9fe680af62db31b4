/** A message that waits for the guard. `bytes` is base64, and a message that is too long to show has neither part. */
export interface SocketMessage {
  id: number;
  url: string;
  protocol: string;
  text?: string;
  bytes?: string;
}

type Data = string | Blob | ArrayBuffer;

const LONGEST_SHOWN = 1_000_000;

/**
 * Makes each WebSocket message wait until the guard has decided on it. It runs in a page's own world or in a worker,
 * before their scripts. `name` is a binding to ask through, and then holds the function that takes the answers.
 */
export function install(name: string): void {
  const scope = globalThis as unknown as Record<string, ((text: string) => void) | undefined>;
  const ask = scope[name];
  delete scope[name];
  // It sends through a stream, which nothing here could hold. Pages fall back on WebSocket.
  delete scope.WebSocketStream;
  if (!globalThis.WebSocket || Symbol.for(name) in globalThis) return;

  const { prototype, OPEN } = WebSocket;
  const { send, close } = prototype;
  const { stringify } = JSON;
  const waiting = new Map<number, { socket: WebSocket; data: Data }>();
  /** A Blob is read later, and what is sent after it must not overtake it. */
  const reading = new WeakMap<WebSocket, Promise<void>>();
  const closing = new WeakMap<WebSocket, Parameters<WebSocket['close']>>();
  const isWaiting = (socket: WebSocket): boolean => [...waiting.values()].some((each) => each.socket === socket);
  let count = 0;

  function hold(socket: WebSocket, data: Data): void {
    const id = ++count;
    waiting.set(id, { socket, data });
    const tell = (content: string | ArrayBuffer | undefined): void =>
      ask?.(stringify({ id, url: socket.url, protocol: socket.protocol, ...shown(content) } satisfies SocketMessage));
    const earlier = reading.get(socket);
    if (!earlier && !(data instanceof Blob)) {
      tell(data);
      return;
    }
    const told: Promise<void> = Promise.resolve(earlier)
      .then(async () => (data instanceof Blob ? data.arrayBuffer() : data))
      .then(tell, () => tell(undefined))
      .then(() => void (reading.get(socket) === told && reading.delete(socket)));
    reading.set(socket, told);
  }

  function decide(id: number, isSent: boolean): void {
    const message = waiting.get(id);
    if (!message) return;
    const { socket, data } = message;
    waiting.delete(id);
    if (isSent) Reflect.apply(send, socket, [data]);
    const closed = closing.get(socket);
    if (closed && !isWaiting(socket)) Reflect.apply(close, socket, closed);
  }

  prototype.send = new Proxy(send, {
    apply(original, socket: WebSocket, args: unknown[]): unknown {
      // A socket that is not open sends nothing, and has its own way of saying so.
      if (socket.readyState !== OPEN || args.length === 0) return Reflect.apply(original, socket, args);
      return closing.has(socket) ? undefined : hold(socket, copyOf(args[0]));
    },
  });
  prototype.close = new Proxy(close, {
    apply(original, socket: WebSocket, args: Parameters<WebSocket['close']>): unknown {
      return isWaiting(socket) ? void closing.set(socket, args) : Reflect.apply(original, socket, args);
    },
  });
  Object.defineProperty(globalThis, Symbol.for(name), { value: decide });
}

/** The page may use its buffer again as soon as `send` returns. */
function copyOf(data: unknown): Data {
  if (data instanceof Blob) return data;
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice().buffer;
  return data instanceof ArrayBuffer ? data.slice(0) : String(data);
}

function shown(content: string | ArrayBuffer | undefined): Pick<SocketMessage, 'text' | 'bytes'> {
  if (typeof content === 'string') return content.length > LONGEST_SHOWN ? {} : { text: content };
  if (!content || content.byteLength > LONGEST_SHOWN) return {};
  return { bytes: btoa(Array.from(new Uint8Array(content), (byte) => String.fromCharCode(byte)).join('')) };
}
