import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { ErrorNote } from './notice.tsx';

/** What was entered in a form, by each control's `name`. */
export class FormValues {
  readonly data: FormData;

  constructor(form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  /** Exactly as typed, for a password. */
  exact(name: string): string {
    return String(this.data.get(name) ?? '');
  }

  text(name: string): string {
    return this.exact(name).trim();
  }

  optional(name: string): string | undefined {
    return this.text(name) || undefined;
  }

  checked(name: string): boolean {
    return this.data.has(name);
  }

  /** A web address, in which a person may leave out `https://`. */
  address(name: string): string {
    const text = this.text(name);
    return !text || text.includes('://') ? text : `https://${text}`;
  }

  /** The chosen file, if there is one. */
  file(name: string): File | undefined {
    return this.files(name)[0];
  }

  files(name: string): File[] {
    return this.data.getAll(name).filter((file): file is File => file instanceof File && file.name !== '');
  }

  /** The values of the ticked boxes with this name. */
  all(name: string): string[] {
    return this.data.getAll(name).map(String);
  }

  /** Entries separated by spaces, commas or lines. */
  list(name: string): string[] {
    return this.text(name)
      .split(/[\s,]+/)
      .filter(Boolean);
  }
}

interface Props {
  /** The text of the submit button. */
  submit: string;
  onSubmit(values: FormValues): void;
  /** What `useChange` returned: the form shows its progress and its failure. */
  change?: { isPending: boolean; error: Error | null };
  onCancel?(): void;
  children?: ReactNode;
}

export function Form({ submit, onSubmit, change, onCancel, children }: Props): ReactNode {
  return (
    <form
      className="stack"
      method="post"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit(new FormValues(event.currentTarget));
      }}
    >
      {children}
      <ErrorNote error={change?.error} />
      <div className="form-actions">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" variant="primary" busy={change?.isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
