const WORD = /^[a-z][a-z_ -]{0,23}$/i;

/** A word that a script may decide on, such as a status, as a hook. Nothing for any other value. */
export function choiceOf(place: string, value: string): string | undefined {
  return value.length < 25 && WORD.test(value) ? `${place.slice(-40)}\t${value}` : undefined;
}

/** Where a hook that is a choice stands. */
export function placeOfChoice(hook: string): string | undefined {
  const end = hook.lastIndexOf('\t');
  return end < 0 ? undefined : hook.slice(0, end);
}
