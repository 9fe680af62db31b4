export const ORDER_STATUSES = ['pending', 'paid', 'shipped', 'cancelled'] as const;

export interface Order {
  id: number;
  customer: string;
  placed: string;
  total: string;
  status: (typeof ORDER_STATUSES)[number];
}

const FIRST_ID = 1001;
const PLACES = ['Alder', 'Brook', 'Cinder', 'Dune', 'Ember', 'Fjord', 'Grove', 'Heath', 'Inlet', 'Juniper', 'Kelp'];
const TRADES = ['Bakery', 'Cycles', 'Freight', 'Joinery', 'Optics', 'Pottery', 'Textiles'];

/** The same made-up orders every time, numbered from 1001. */
export function makeOrders(count: number): Order[] {
  return Array.from({ length: count }, (_, index) => ({
    id: FIRST_ID + index,
    customer: `${PLACES[index % PLACES.length]} ${TRADES[index % TRADES.length]} Ltd`,
    placed: new Date(Date.UTC(2026, 0, 5 + (index % 300))).toISOString().slice(0, 10),
    total: `$${((2450 + ((index * 7919) % 90_000)) / 100).toFixed(2)}`,
    status: ORDER_STATUSES[index % ORDER_STATUSES.length] ?? 'pending',
  }));
}
