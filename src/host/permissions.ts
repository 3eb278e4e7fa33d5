import type { Answer, Asked } from '../protocol/request.js';
import { asDetail } from './needs.js';

/** Without words, some harnesses end the turn at a refusal, with no answer. A plan would only be proposed again. */
const REASONS = {
  permission:
    'Nobody is there to approve, so all such requests are denied. Go on without, and say what is left undone.',
  question: 'Nobody is there to answer. Use your own judgement, and say what you assumed.',
  plan: undefined,
};

/** What `--permissions allow` or `deny` does with a request. Either means that the agent must not wait for a person. */
export function answerByPolicy(
  { kind, title, takesReason, notOnce, always }: Asked,
  allow: boolean,
): { answer: Answer; notice: string } {
  const by = `by --permissions: ${asDetail(title)}`;
  const wouldAllow = allow && kind !== 'question';
  if (wouldAllow && !notOnce) return { answer: { allow }, notice: `Allowed ${by}` };
  if (wouldAllow && always) return { answer: { allow, always: true }, notice: `Allowed, with ${always}, ${by}` };
  // What is left would change the harness's settings.
  if (wouldAllow) return { answer: { allow: false }, notice: `Denied, since it cannot be allowed just once, ${by}` };
  return {
    answer: { allow: false, reason: takesReason ? REASONS[kind] : undefined },
    notice: `${kind === 'question' ? 'Dismissed' : 'Denied'} ${by}`,
  };
}
