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
  { kind, title, takesReason }: Asked,
  allow: boolean,
): { answer: Answer; notice: string } {
  const by = `by --permissions: ${asDetail(title)}`;
  if (allow && kind !== 'question') return { answer: { allow }, notice: `Allowed ${by}` };
  return {
    answer: { allow: false, reason: takesReason ? REASONS[kind] : undefined },
    notice: `${kind === 'question' ? 'Dismissed' : 'Denied'} ${by}`,
  };
}
