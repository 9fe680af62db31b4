/** Remembers what `read` gives for as long as the page cannot have changed: until the running script returns. */
export function perTask<Key, Value>(read: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (known.has(key)) return known.get(key) as Value;
    if (known.size === 0) queueMicrotask(() => known.clear());
    const value = read(key);
    known.set(key, value);
    return value;
  };
}
