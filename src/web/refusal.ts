import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod';
import { NexusError, toNexusError, type ErrorCode } from '../protocol/errors.js';
import { forPage } from './wording.js';

const STATUSES: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  bad_usage: 400,
  bad_token: 401,
  forbidden: 403,
  no_such_agent: 404,
  no_such_task: 404,
  internal: 500,
  daemon_unreachable: 503,
  disconnected: 503,
};

/** A refusal whose status says more than its code. */
export class Refusal extends NexusError {
  constructor(
    readonly status: ContentfulStatusCode,
    code: ErrorCode,
    message: string,
  ) {
    super(code, message);
  }
}

export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof z.ZodError) return new Refusal(400, 'bad_usage', z.prettifyError(error));
  const { code, message } = toNexusError(error);
  return new Refusal(STATUSES[code] ?? 409, code, forPage(message));
}
