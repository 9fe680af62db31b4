/** What an API puts before the name of what it serves. */
const API_PREFIX =
  /^(?:\/(?:_?api|ajax|rest|xhr|json|data|internal|partials?|fragments?|v\d+(?:\.\d+)?|_next\/data\/[^/]+)(?=\/))+/i;

/** The addresses of the pages that a script's request could be for: `/api/v2/orders/7.json` is for `/orders/7`. */
export function pagesOfData(url: URL, page: URL | undefined): URL[] {
  const at = (path: string): URL => new URL(url.origin + path);
  const path = url.pathname.replace(API_PREFIX, '').replace(/\.(?:json|html|data)$/, '');
  const pages = [at(url.pathname), at(path)];
  if (!page) return pages;
  // An application that lives at `/app/orders` or `/#/orders` still asks for `/api/orders`.
  const mount = `${page.pathname}/`.indexOf(`/${path.split('/')[1]}/`);
  if (mount > 0) pages.push(at(page.pathname.slice(0, mount) + path));
  if (routeOf(page) !== page.pathname) pages.push(at(`${page.pathname}#${path}`));
  return pages;
}

/** The part of an address that chooses the page: its path, and a route after the `#`. */
export function routeOf({ pathname, hash }: URL): string {
  return pathname + (/^#[!/][^?]*/.exec(hash)?.[0] ?? '');
}
