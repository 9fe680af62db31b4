/** Asks for a document as the page itself would, so that it goes with the page's origin and cookies. */
export function navigate(url: string, method: string): void {
  if (method === 'GET') return void location.assign(url);
  const form = Object.assign(document.createElement('form'), { action: url, method, target: '_self', hidden: true });
  document.documentElement.append(form);
  form.submit();
  form.remove();
}

/** Ends once the answer has begun, or none can come. */
export async function request(url: string, method: string, hasCookies: boolean): Promise<void> {
  const credentials = hasCookies ? 'include' : 'same-origin';
  await fetch(url, { method, credentials, cache: 'no-store' }).catch(() => undefined);
}
