// What an agent's JSON-RPC errors say.
import * as z from 'zod';
import { messageOf } from '../../protocol/errors.js';
import { RemoteError } from '../../transport/rpc.js';

const AUTHENTICATION_REQUIRED = -32000;

/** The ACP SDKs answer "Internal error", and put the cause in the data. */
export function causeOf(error: unknown): string {
  const details = error instanceof RemoteError && z.object({ details: z.string() }).safeParse(error.data).data?.details;
  return details || messageOf(error);
}

export function needsLogin(error: unknown): boolean {
  return error instanceof RemoteError && error.code === AUTHENTICATION_REQUIRED;
}
