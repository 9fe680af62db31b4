import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { LoginInput, NeededField } from '../../../src/contract/api/sites.ts';
import { FIELD_LIMITS } from '../../../src/contract/login-fields.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, SelectField, TextField } from '../../ui/field.tsx';
import type { FormValues } from '../../ui/form.tsx';

/** What a site's form asks for and the login lacks. The labels are the site's own words. */
export function NeededFields({ fields }: { fields: NeededField[] }): ReactNode {
  return fields.map((field) => (
    <div key={field.label}>
      <input type="hidden" name="fieldLabel" value={field.label} />
      <NeededControl {...field} />
    </div>
  ));
}

function NeededControl({ label, kind, options }: NeededField): ReactNode {
  const control = { label, name: 'fieldValue', required: true };
  if (kind === 'tick') return <Checkbox {...control} value="" />;
  if (options?.length)
    return (
      <SelectField
        {...control}
        options={Object.fromEntries([['', 'Choose…'], ...options.map((text) => [text, text])])}
      />
    );
  const hidden = kind === 'secret' && { type: 'password', autoComplete: 'new-password' };
  return <TextField {...control} {...hidden} maxLength={FIELD_LIMITS.value} />;
}

/** Lets a person add fields before the site has asked, and remove those that are stored. */
export function FurtherFields({ stored }: { stored: string[] }): ReactNode {
  const [rows, setRows] = useState<number[]>([]);
  return (
    <details open={stored.length > 0}>
      <summary>Further fields, such as a company</summary>
      <div className="stack">
        {stored.map((label) => (
          <Checkbox key={label} label={`Delete the stored “${label}”`} name="dropField" value={label} />
        ))}
        {rows.map((row) => (
          <div key={row} className="further-field">
            <TextField label="Label on the form" name="fieldLabel" required maxLength={FIELD_LIMITS.label} />
            <TextField label="Value" name="fieldValue" placeholder="None ticks a box" maxLength={FIELD_LIMITS.value} />
            <Button
              icon={X}
              aria-label="Remove this field"
              onClick={() => setRows(rows.filter((one) => one !== row))}
            />
          </div>
        ))}
        {rows.length < FIELD_LIMITS.count && (
          <div>
            <Button small icon={Plus} onClick={() => setRows([...rows, (rows.at(-1) ?? 0) + 1])}>
              Add a field
            </Button>
          </div>
        )}
      </div>
    </details>
  );
}

/** Every label is followed by its value, which is empty for a box. */
export function fieldsOf(values: FormValues): LoginInput['fields'] {
  const given = values.all('fieldValue');
  const fields = [
    ...values.all('dropField').map((label) => [label, null]),
    ...values.all('fieldLabel').map((label, index) => [label, given[index] || true]),
  ];
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}
