import { Search } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';

interface Labelled {
  label: string;
  hint?: ReactNode;
  optional?: boolean;
}

interface Wiring {
  id: string;
  'aria-describedby': string | undefined;
}

/** A label and a hint around any control. */
export function Field({
  label,
  hint,
  optional,
  children,
}: Labelled & { children(wiring: Wiring): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <div>
        <label htmlFor={id}>{label}</label>
        {optional && <span className="hint"> Optional</span>}
      </div>
      {children({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && (
        <p className="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

/** Spell checking is off, because browsers may send what is typed to a spelling service. */
export function TextField({ label, hint, optional, ...input }: Labelled & ComponentProps<'input'>): ReactNode {
  return (
    <Field {...{ label, hint, optional }}>
      {(wiring) => <input autoComplete="off" autoCapitalize="none" spellCheck={false} {...wiring} {...input} />}
    </Field>
  );
}

export function TextArea({ label, hint, optional, ...input }: Labelled & ComponentProps<'textarea'>): ReactNode {
  return (
    <Field {...{ label, hint, optional }}>
      {(wiring) => <textarea rows={3} autoComplete="off" spellCheck={false} {...wiring} {...input} />}
    </Field>
  );
}

/** `options` maps each value to its text. */
export function SelectField({
  label,
  hint,
  optional,
  options,
  ...select
}: Labelled & { options: Record<string, string> } & ComponentProps<'select'>): ReactNode {
  return (
    <Field {...{ label, hint, optional }}>{(wiring) => <Select options={options} {...wiring} {...select} />}</Field>
  );
}

/** A select without a visible label: give it an `aria-label`. */
export function Select({
  options,
  ...select
}: { options: Record<string, string> } & ComponentProps<'select'>): ReactNode {
  return (
    <select {...select}>
      {Object.entries(options).map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** Also a radio button, with `type="radio"`. */
export function Checkbox({ label, hint, ...input }: Omit<Labelled, 'optional'> & ComponentProps<'input'>): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" {...input} />
      <span>
        {label}
        {hint && <span className="hint">{hint}</span>}
      </span>
    </label>
  );
}

/** A setting that takes effect at once. */
export function Switch({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}): ReactNode {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-label={label}
      aria-checked={checked}
      onClick={() => onChange(!checked)}
    />
  );
}

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(value: string): void;
}): ReactNode {
  return (
    <div className="search-box">
      <Search aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      />
    </div>
  );
}
