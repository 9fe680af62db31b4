import { type ReactNode, useId } from 'react';
import { useRead } from '../../api/hooks.ts';
import { TextField } from '../../ui/field.tsx';

/** The form gets it as `model`. */
export function ModelField({ initial }: { initial?: string | null | undefined }): ReactNode {
  const id = useId();
  const { data: providers } = useRead('GET /api/v1/model-providers');
  const usual = providers?.find(({ isDefault }) => isDefault);
  const hint =
    providers?.length === 0
      ? 'No provider is connected yet. An admin can add one under Models.'
      : `A provider, or provider/model.${usual ? ` Empty means the default, which is ${usual.name}.` : ''}`;
  return (
    <>
      <TextField label="Model" name="model" optional list={id} defaultValue={initial ?? ''} hint={hint} />
      <datalist id={id}>
        {providers?.map(({ name, model }) => (
          <option key={name} value={name} label={model} />
        ))}
      </datalist>
    </>
  );
}
