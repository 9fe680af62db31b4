import type { ReactNode } from 'react';
import { TextArea } from '../../ui/field.tsx';
import type { FormValues } from '../../ui/form.tsx';

const PREFIX = 'argument ';

export function ArgumentFields({
  names,
  values,
}: {
  names: string[];
  values?: Record<string, string> | undefined;
}): ReactNode {
  return names.map((name) => (
    <TextArea key={name} label={name} name={PREFIX + name} rows={1} defaultValue={values?.[name]} />
  ));
}

export function argumentsIn(values: FormValues): Record<string, string> {
  const names = [...values.data.keys()].filter((name) => name.startsWith(PREFIX));
  return Object.fromEntries(names.map((name) => [name.slice(PREFIX.length), values.exact(name)]));
}
