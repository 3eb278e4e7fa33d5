import * as z from 'zod';
import type { TurnEnd } from '../bridge.js';

const LIMIT_ERROR = /^(usage|rate|\w+Spend)LimitExceeded$/;
const UNFINISHED = 'The turn ended without the message that the model had begun. The model may have refused.';

export const failure = z.object({
  message: z.string().catch('Codex gave no reason.'),
  codexErrorInfo: z.unknown().optional(),
});
export const turn = z.object({ id: z.string(), status: z.string().catch(''), error: failure.nullish().catch(null) });
const httpFailure = z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }));

/** What came before the end of a turn, and bears on it. */
export interface Omens {
  resetsAt?: string;
  /** What a hook said in keeping the turn's last request from the model. */
  blockedRequest?: string;
  /** What a hook said in keeping a prompt out of the latest turn. */
  blockedPrompt?: string;
  /** Whether the model is thinking or writing. */
  responding?: boolean;
}

export function endOf({ status, error }: z.infer<typeof turn>, omens: Omens): TurnEnd {
  const { resetsAt, blockedRequest, blockedPrompt, responding } = omens;
  if (status === 'interrupted') return { outcome: 'interrupted' };
  if (blockedRequest) return { outcome: 'failed', error: blockedRequest };
  // Codex drops a message that it cannot read, such as a provider's refusal, and calls the turn complete.
  if (status === 'completed' && responding && !blockedPrompt) return { outcome: 'failed', error: UNFINISHED };
  if (status !== 'failed') return { outcome: 'completed' };
  const info = error?.codexErrorInfo;
  const code = error && statusOf(error);
  const limited = code === 429 || (typeof info === 'string' && LIMIT_ERROR.test(info));
  return {
    outcome: 'failed',
    error: error?.message,
    ...(limited && { limit: { resetsAt: resetsAt ?? null } }),
    ...((code === 401 || info === 'unauthorized') && { login: true }),
  };
}

function statusOf({ message, codexErrorInfo: info }: z.infer<typeof failure>): number | null | undefined {
  // An older Codex gives the status only in its own opening words, before those of the provider.
  if (info === 'other') return Number(/^unexpected status (\d+) /.exec(message)?.[1]);
  return Object.values(httpFailure.safeParse(info).data ?? {})[0]?.httpStatusCode;
}
