/** A value that JSON cannot hold, in the form of Playwright's storage state. `m` and `s` are added for Map and Set. */
type Encoded =
  | boolean
  | number
  | string
  | {
      v?: string;
      d?: string;
      bi?: string;
      r?: { p: string; f: string };
      ta?: { b: string; k: string };
      ab?: { b: string };
      a?: Encoded[];
      o?: { k: string; v: Encoded }[];
      m?: Encoded;
      s?: Encoded;
      id?: number;
      ref?: number;
    };

// biome-ignore format: a table
const SPECIAL: Record<string, unknown> = {
  undefined, null: null, NaN: Number.NaN, Infinity: Number.POSITIVE_INFINITY, '-Infinity': Number.NEGATIVE_INFINITY, '-0': -0,
};

// biome-ignore format: a table
const TYPED_ARRAYS: Record<string, new (buffer: ArrayBuffer) => ArrayBufferView> = {
  i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
  ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
};

/** Whether JSON holds the value exactly. */
export function isPlain(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return true;
  if (typeof value !== 'object' || seen.has(value)) return false;
  seen.add(value);
  const container = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return container && Object.values(value).every((item) => isPlain(item, seen));
}

export function encode(value: unknown, ids = new Map<unknown, number>()): Encoded {
  const special = Object.keys(SPECIAL).find((name) => Object.is(SPECIAL[name], value));
  if (special) return { v: special };
  if (typeof value === 'bigint') return { bi: String(value) };
  if (typeof value !== 'object') return value as Encoded;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
  if (ArrayBuffer.isView(value)) {
    const k = Object.entries(TYPED_ARRAYS).find(([, type]) => value instanceof type)?.[0] ?? 'ui8';
    return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k } };
  }
  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.size + 1;
  ids.set(value, id);
  if (value instanceof Map) return { m: encode([...value], ids), id };
  if (value instanceof Set) return { s: encode([...value], ids), id };
  if (Array.isArray(value)) return { a: Array.from(value, (item) => encode(item, ids)), id };
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError('Not a value that can be copied');
  return { o: Object.entries(value as object).map(([k, item]) => ({ k, v: encode(item, ids) })), id };
}

export function decode(stored: unknown, made = new Map<number | undefined, unknown>()): unknown {
  const encoded = stored as Encoded;
  if (typeof encoded !== 'object' || encoded === null) return encoded;
  const { v, d, bi, r, ta, ab, a, o, m, s, id, ref } = encoded;
  const remember = <Value>(value: Value): Value => {
    made.set(id, value);
    return value;
  };
  if (v) return SPECIAL[v];
  if (d) return new Date(d);
  if (bi) return BigInt(bi);
  if (r) return new RegExp(r.p, r.f);
  if (ab) return fromBase64(ab.b);
  if (ta) return new (TYPED_ARRAYS[ta.k] ?? Uint8Array)(fromBase64(ta.b));
  if (m) return remember(new Map(decode(m, made) as [unknown, unknown][]));
  if (s) return remember(new Set(decode(s, made) as unknown[]));
  if (ref) return made.get(ref);
  const target = remember(a ? [] : {});
  for (const { k, v: item } of a?.map((each, index) => ({ k: index, v: each })) ?? o ?? []) {
    Object.defineProperty(target, k, {
      value: decode(item, made),
      enumerable: true,
      writable: true,
      configurable: true,
    });
  }
  return target;
}

function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

function fromBase64(text: string): ArrayBuffer {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;
}
