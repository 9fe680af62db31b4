/** Now, or some milliseconds from now, in the form that the store and the API use. It sorts as text. */
export function timestamp(fromNowMs = 0): string {
  return new Date(Date.now() + fromNowMs).toISOString();
}
