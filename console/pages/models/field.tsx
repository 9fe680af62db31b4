import { type ReactNode, useId } from 'react';
import { useRead } from '../../api/hooks.ts';
import { TextField } from '../../ui/field.tsx';

/** The form gets it as `model`. */
export function ModelField({ initial }: { initial?: string | null | undefined }): ReactNode {
  const id = useId();
  const { data: providers } = useRead('GET /api/v1/model-providers');
  const hint =
    providers?.length === 0
      ? 'No provider is connected yet. An admin can add one under Models.'
      : 'A provider, or provider/model. Not needed while there is one provider.';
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
