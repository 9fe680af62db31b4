import { html } from 'hono/html';
import { ORDER_STATUSES, type Order } from './orders.ts';

type Markup = ReturnType<typeof html>;

function page(title: string, content: Markup, navigation: Markup | '' = ''): Markup {
  return html`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>${title} · Demo Shop</title><link rel="icon" href="data:,"></head>
<body>${navigation}<main><h1>${title}</h1>${content}</main></body>
</html>`;
}

function csrfField(csrf: string): Markup {
  return html`<input type="hidden" name="csrf" value="${csrf}">`;
}

function navigation(csrf: string): Markup {
  return html`<nav>
<a href="/orders">Orders</a>
<form method="post" action="/logout">${csrfField(csrf)}<button>Sign out</button></form>
</nav>`;
}

export function signInPage(csrf: string, next: string, rejected = false): Markup {
  return page(
    'Sign in',
    html`${rejected && html`<p role="alert">Wrong username or password.</p>`}
<form method="post" action="/login">
${csrfField(csrf)}<input type="hidden" name="next" value="${next}">
<p><label>Username <input name="username" autocomplete="username" required></label></p>
<p><label>Password <input name="password" type="password" autocomplete="current-password" required></label></p>
<button>Sign in</button>
</form>`,
  );
}

export function ordersPage(csrf: string, orders: Order[]): Markup {
  const rows = orders.map(
    ({ id, customer, placed, total, status }) =>
      html`<tr><td><a href="/orders/${id}">#${id}</a></td><td>${customer}</td><td>${placed}</td><td>${total}</td><td>${status}</td></tr>`,
  );
  const table = html`<table>
<thead><tr><th>Order</th><th>Customer</th><th>Placed</th><th>Total</th><th>Status</th></tr></thead>
<tbody>${rows}</tbody>
</table>`;
  return page('Orders', table, navigation(csrf));
}

export function orderPage(csrf: string, order: Order, saved: boolean): Markup {
  const choices = ORDER_STATUSES.map(
    (status) => html`<option${status === order.status && ' selected'}>${status}</option>`,
  );
  const content = html`${saved && html`<p role="status">The order was saved.</p>`}
<dl>
<dt>Customer</dt><dd>${order.customer}</dd>
<dt>Placed</dt><dd>${order.placed}</dd>
<dt>Total</dt><dd>${order.total}</dd>
</dl>
<form method="post">
${csrfField(csrf)}<label for="status">Status</label> <select id="status" name="status">${choices}</select>
<button>Save</button>
</form>`;
  return page(`Order #${order.id}`, content, navigation(csrf));
}
