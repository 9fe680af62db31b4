import {
  keepPreviousData,
  type MutateOptions,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useCallback, useRef } from 'react';
import type { Input, Operation, Reply } from '../../src/client/client.ts';
import type { Identity } from '../../src/contract/api/system.ts';
import { toast, toastFailure } from '../ui/toast.tsx';
import { type Arguments, call } from './call.ts';
import { refresh } from './queries.ts';

interface ReadOptions {
  enabled?: boolean;
  /** Milliseconds between reloads while the tab is visible. */
  every?: number | false;
  /** Keep the last reply on screen while one for a new input loads. */
  keep?: boolean;
}

/**
 * Reads from the gateway.
 *
 * @example const site = useRead('GET /api/v1/sites/{id}', { id }, { every: 5000 });
 */
export function useRead<Key extends Operation>(
  operation: Key,
  ...[input, options]: Arguments<Key, [options?: ReadOptions]>
): UseQueryResult<Reply<Key>> {
  return useQuery<Reply<Key>>({
    queryKey: [operation, input ?? {}],
    queryFn: ({ signal }) => call(operation, ...([{ ...input, signal }] as Arguments<Key>)),
    enabled: options?.enabled ?? true,
    refetchInterval: options?.every ?? false,
    ...(options?.keep && { placeholderData: keepPreviousData }),
  });
}

interface ChangeOptions<Result> {
  /** The toast to show when it worked. */
  done?: string;
  /** Show a failure as a toast, for a control with no room for `ErrorNote`. */
  toastError?: boolean;
  onSuccess?: (reply: Result) => void;
}

/**
 * Changes something, then reloads what is on screen.
 *
 * @example
 * const reset = useChange('POST /api/v1/sites/{id}/reset', { done: 'Session dropped' });
 * reset.mutate({ id });
 */
export function useChange<Key extends Operation>(
  operation: Key,
  options?: ChangeOptions<Reply<Key>>,
): UseMutationResult<Reply<Key>, Error, Input<Key>> {
  return useTask((input: Input<Key>) => call(operation, ...([input] as Arguments<Key>)), options);
}

/** `useChange` for work of several calls. Both do nothing when asked for what is under way already. */
export function useTask<Result, Given = void>(
  work: (given: Given) => Promise<Result>,
  { done, toastError, onSuccess }: ChangeOptions<Result> = {},
): UseMutationResult<Result, Error, Given> {
  const underWay = useRef<{ given: Given }>(undefined);
  const task = useMutation<Result, Error, Given>({
    mutationFn: work,
    onSuccess(reply) {
      if (done) toast(done);
      onSuccess?.(reply);
    },
    onError(error) {
      if (toastError) toastFailure(error);
    },
    onSettled(_reply, _error, given) {
      if (underWay.current?.given === given) underWay.current = undefined;
      void refresh();
    },
  });
  const { mutate: start } = task;
  const mutate = useCallback(
    (given: Given, callbacks?: MutateOptions<Result, Error, Given>) => {
      if (underWay.current && JSON.stringify(underWay.current.given) === JSON.stringify(given)) return;
      underWay.current = { given };
      start(given, callbacks);
    },
    [start],
  );
  return { ...task, mutate: mutate as typeof start };
}

/** Who is signed in. Only for pages that are not public: the shell has loaded it before it shows them. */
export function useIdentity(): Identity {
  return useRead('GET /api/v1/me').data as Identity;
}
