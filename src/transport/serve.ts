import type * as z from 'zod';
import { NexusError } from '../protocol/errors.js';
import type { Peer } from './rpc.js';

type Schemas = Record<string, z.ZodType>;

/** Answers each method with its handler, once the parameters have passed its schema. */
export function serve<S extends Schemas>(
  peer: Peer,
  schemas: S,
  handle: <M extends keyof S & string>(method: M, params: z.output<S[M]>) => unknown,
): void {
  for (const [method, schema] of Object.entries(schemas)) {
    peer.handle(method, (params) => handle(method, parseParams(schema, params) as z.output<S[string]>));
  }
}

export function parseParams(schema: z.ZodType, params: unknown): unknown {
  const { data, error } = schema.safeParse(params);
  if (error) throw new NexusError('bad_usage', error.issues.map(inWords).join('\n'));
  return data;
}

function inWords({ path, message }: z.core.$ZodIssue): string {
  const what = path.join('.').replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  return `The ${what || 'request'} is not valid. ${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}
