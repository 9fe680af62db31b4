import { Refusal } from './wire.ts';

export const errorBody = (_status: number, type: string, message: string) => ({
  error: { message, type, param: null, code: null },
});

export function refuse(message: string, status = 400): never {
  throw new Refusal(status, errorBody(status, 'invalid_request_error', message));
}
