import { serve } from './http.ts';

const PAGE = `<title>Shop</title><form><label>Note <input name="note" value="none" oninput="fetch('/typed')"></label>
  <button>Order</button></form><p id="state"></p><script>
  onsubmit = async (event) => {
    event.preventDefault();
    await fetch('/order', { method: 'POST', body: new URLSearchParams(new FormData(event.target)) });
  };
  new EventSource('/state').onmessage = ({ data }) => (state.textContent = data);
</script>`;

/** Steps that stay under way from `untilTyped` to `ready`, and then order. */
export const WAIT_AND_ORDER = {
  steps: [
    { action: 'type', ref: 'Note', text: 'x' },
    { action: 'wait', text: 'Ready' },
    { action: 'click', ref: 'Order' },
  ],
};

/** A form whose timing the test controls. An order is answered once `onOrder` has ended. */
export async function orderSite() {
  const streams = [];
  let typed: () => void;
  const shop = {
    orders: [] as string[],
    onOrder: undefined as (() => unknown) | undefined,
    untilTyped: new Promise<void>((resolve) => {
      typed = resolve;
    }),
    ready: () => streams.map((stream) => stream.write('data: Ready\n\n')),
  };
  const server = await serve(async ({ url, body }, response) => {
    if (url === '/state') {
      streams.push(response);
      return response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    }
    if (url === '/typed') typed();
    if (url === '/order') {
      shop.orders.push(body);
      await shop.onOrder?.();
    }
    const isCatalogue = url === '/catalogue.txt';
    response.setHeader('content-type', isCatalogue ? 'text/plain' : 'text/html');
    response.end(isCatalogue ? Array.from({ length: 3000 }, (_, place) => `Article ${place}`).join('\n') : PAGE);
  });
  return Object.assign(shop, server);
}
