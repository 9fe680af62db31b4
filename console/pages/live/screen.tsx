import { type PointerEvent, type ReactNode, type RefObject, useEffect, useRef } from 'react';
import type { LiveFrame, LiveInput } from '../../../src/contract/api/requests.ts';

const LEAST = 280;
const MOST = { width: 1280, height: 800 };
const DOUBLE_CLICK_MS = 400;
const LINE_PIXELS = 16;

interface Props {
  ref: RefObject<HTMLCanvasElement | null>;
  send(event: LiveInput): void;
  /** A click with the mouse, after which typing should go to the page. */
  onPress(): void;
}

export async function draw(canvas: HTMLCanvasElement | null, { jpeg, width, height }: LiveFrame): Promise<void> {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (byte) => byte.charCodeAt(0))]));
  if (canvas && (canvas.width !== width || canvas.height !== height)) Object.assign(canvas, { width, height });
  canvas?.getContext('2d')?.drawImage(picture, 0, 0, width, height);
  picture.close();
}

/** The picture of the page. The page takes this one's size, so a phone gets the site's own layout for phones. */
export function Screen({ ref, send, onPress }: Props): ReactNode {
  const presses = useRef({ at: 0, x: 0, y: 0, clicks: 0 });
  useEffect(() => {
    const canvas = ref.current;
    if (!canvas) return;
    const fit = (side: number, most: number): number => Math.min(Math.max(Math.round(side), LEAST), most);
    const sizes = new ResizeObserver(() => {
      send({
        type: 'resize',
        width: fit(canvas.clientWidth, MOST.width),
        height: fit(canvas.clientHeight, MOST.height),
      });
    });
    const scroll = (event: WheelEvent): void => {
      event.preventDefault();
      const unit = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
      send({ type: 'wheel', ...pointOf(canvas, event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
    };
    sizes.observe(canvas);
    // React's own wheel listener is passive, and could not keep the console from scrolling too.
    canvas.addEventListener('wheel', scroll, { passive: false });
    return () => {
      sizes.disconnect();
      canvas.removeEventListener('wheel', scroll);
    };
  }, [ref, send]);

  const pass = (phase: 'down' | 'move' | 'up') => (event: PointerEvent<HTMLCanvasElement>) => {
    if (!event.isPrimary || event.button > 0) return;
    const point = pointOf(event.currentTarget, event);
    if (event.pointerType === 'touch') return send({ type: 'touch', phase, ...point });
    if (phase === 'down') {
      const { at, x, y, clicks } = presses.current;
      const again = event.timeStamp - at < DOUBLE_CLICK_MS && Math.hypot(point.x - x, point.y - y) < 5;
      presses.current = { at: event.timeStamp, ...point, clicks: again ? Math.min(clicks + 1, 3) : 1 };
      event.currentTarget.setPointerCapture(event.pointerId);
      onPress();
    }
    send({ type: 'mouse', phase, ...point, held: event.buttons === 1, clicks: presses.current.clicks });
  };
  return (
    <canvas
      ref={ref}
      className="live-screen"
      role="img"
      aria-label="The page in the gateway's browser"
      onPointerDown={pass('down')}
      onPointerMove={pass('move')}
      onPointerUp={pass('up')}
      onPointerCancel={pass('up')}
      onMouseDown={(event) => event.preventDefault()}
    />
  );
}

function pointOf(canvas: HTMLCanvasElement, at: { clientX: number; clientY: number }): { x: number; y: number } {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return { x: ((at.clientX - left) / width) * canvas.width, y: ((at.clientY - top) / height) * canvas.height };
}
