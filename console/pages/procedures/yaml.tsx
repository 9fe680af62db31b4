import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { WholeProcedure } from '../../../src/contract/api/procedures.ts';
import { useChange } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { TextArea } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';

/** Adds a procedure, or replaces the one of the same name on its site. */
export function YamlDialog({ before, onClose }: { before?: WholeProcedure; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const apply = useChange('POST /api/v1/procedure-files', {
    done: 'Procedure saved',
    onSuccess({ id }) {
      onClose();
      navigate(`/procedures/${id}`);
    },
  });
  return (
    <Dialog
      title={before ? `Edit ${before.name}` : 'Add from YAML'}
      description="It replaces the site's procedure of the same name. Grants that name that must then be given again."
      size="large"
      onClose={onClose}
    >
      <Form
        submit="Apply"
        change={apply}
        onCancel={onClose}
        onSubmit={(values) => apply.mutate({ body: new TextEncoder().encode(values.exact('yaml')) })}
      >
        <TextArea label="YAML" name="yaml" className="mono" required rows={18} defaultValue={before?.yaml} />
      </Form>
    </Dialog>
  );
}
