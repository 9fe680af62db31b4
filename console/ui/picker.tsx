import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { Checkbox, SearchBox } from './field.tsx';
import { counted, matching } from './words.ts';

interface Option {
  id: string;
  name: string;
  hint?: string;
}

interface Props {
  label: string;
  /** The form gets the picked ids under this name: read them with `values.all(name)`. */
  name: string;
  options: Option[];
  initial?: string[];
}

const SEARCH_FROM = 7;
const DRAWN = 100;

/** Tick boxes for picking several of a list, which may be long. */
export function Picker({ label, name, options, initial = [] }: Props): ReactNode {
  const [picked, setPicked] = useState(new Set(initial));
  const [search, setSearch] = useState('');
  const found = matching(options, search, (option) => [option.name, option.hint]);
  const allPicked = found.every(({ id }) => picked.has(id));
  function set(changed: Option[], on: boolean): void {
    const next = new Set(picked);
    for (const { id } of changed) next[on ? 'add' : 'delete'](id);
    setPicked(next);
  }
  return (
    <fieldset className="stack tight">
      <legend>
        {label} {picked.size > 0 && <span className="hint">{picked.size.toLocaleString()} picked</span>}
      </legend>
      {options.length >= SEARCH_FROM && (
        <div className="row">
          <SearchBox label="Search" value={search} onChange={setSearch} />
          <Button disabled={found.length === 0} onClick={() => set(found, !allPicked)}>
            {allPicked ? 'Pick none' : 'Pick all'}
          </Button>
        </div>
      )}
      <div className="picker">
        {found.slice(0, DRAWN).map((option) => (
          <Checkbox
            key={option.id}
            label={option.name}
            hint={option.hint}
            checked={picked.has(option.id)}
            onChange={({ target }) => set([option], target.checked)}
          />
        ))}
        {found.length === 0 && <p className="hint">Nothing matches.</p>}
        {found.length > DRAWN && (
          <p className="hint">Search to see the other {counted(found.length - DRAWN, 'line')}.</p>
        )}
      </div>
      {[...picked].map((id) => (
        <input key={id} type="hidden" name={name} value={id} />
      ))}
    </fieldset>
  );
}
