import type { ComponentProps, ReactNode } from 'react';
import { TextField } from '../../ui/field.tsx';

export function EmailField(input: ComponentProps<'input'>): ReactNode {
  return <TextField label="E-mail address" name="email" type="email" autoComplete="username" required {...input} />;
}

export function NewPasswordField(props: Partial<ComponentProps<typeof TextField>>): ReactNode {
  return (
    <TextField
      label="New password"
      hint="At least 10 characters."
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={10}
      required={!props.optional}
      {...props}
    />
  );
}

export function CurrentPasswordField({ label, name }: { label: string; name: string }): ReactNode {
  return <TextField label={label} name={name} type="password" autoComplete="current-password" required />;
}
