// Requests to the server. The token goes in a header, since a cookie would also go to every other port of this host.
import { signal } from '@preact/signals';
import { keep, load } from './storage.js';

const ANSWER_MS = 20_000;

export const token = signal(load('token'));

/** The server has said no. Any other failure leaves open whether the request arrived. */
export class Refused extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

interface Asking {
  body?: object;
  key?: string;
  bearer?: string | null;
  signal?: AbortSignal;
}

export async function request(path: string, asking: Asking = {}): Promise<Response> {
  const { body, key, bearer = token.peek(), signal = AbortSignal.timeout(ANSWER_MS) } = asking;
  const response = await fetch(`/api/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: {
      Authorization: `Bearer ${bearer}`,
      ...(body && { 'Content-Type': 'application/json' }),
      ...(key && { 'Idempotency-Key': key }),
    },
    body: body && JSON.stringify(body),
    // Under the page's own "no-referrer", some browsers would send the origin "null".
    referrerPolicy: 'same-origin',
    signal,
  });
  if (response.ok) return response;
  // A proxy's own error page is no JSON, and so no refusal.
  const { error } = (await response.json()) as { error: { code: string; message: string } };
  if (error.code === 'bad_token' && bearer === token.peek()) setToken(null);
  throw new Refused(error.code, error.message);
}

export async function fetchJson<T>(path: string, asking?: Asking): Promise<T> {
  return (await (await request(path, asking)).json()) as T;
}

export function setToken(value: string | null): void {
  keep('token', value);
  token.value = value;
}

/** Another tab may pair, or learn of a revocation. */
export function shareToken(): void {
  addEventListener('storage', () => (token.value = load('token')));
}

export function explain(error: unknown): string {
  return error instanceof Refused ? error.message : 'The server does not answer.';
}
