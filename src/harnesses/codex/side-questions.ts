// Newer models ask in a message and work on. The answer is a prompt in a form that the model and the TUI know.
import * as z from 'zod';
import type { Answer, Asked } from '../../protocol/request.js';
import { parseJson } from '../../system/json.js';
import { listOf } from '../shared/lenient.js';

const TAG = 'send_user_message_question_reply';
const REPLY = new RegExp(`^<${TAG}>(.*)</${TAG}>$`, 's');

const asking = z.object({
  type: z.literal('agentMessage'),
  id: z.string(),
  questions: z.array(z.object({ title: z.string(), options: listOf(z.string()) })),
});
const prompt = z.object({ type: z.literal('userMessage'), content: listOf(z.object({ text: z.string() })) });
const reply = z.object({ answer: z.string(), question: z.string(), questionItemId: z.string() });

export interface SideQuestion {
  id: string;
  asked: Asked;
}

/** Each is a request of its own, since the TUI answers them one by one. */
export function questionsIn(item: unknown): SideQuestion[] {
  const { data } = asking.safeParse(item);
  if (!data) return [];
  return data.questions.map(({ title, options }, index) => ({
    id: JSON.stringify(['request_user_input_async', data.id, index]),
    asked: {
      kind: 'question',
      title,
      questions: [{ text: title, options: options.map((label) => ({ label })), multiple: false, free: true }],
      takesReason: true,
    },
  }));
}

export function replyTo({ id, asked }: SideQuestion, { answers, reason = '' }: Answer): string {
  const answer = answers?.[0]?.[0] ?? `I will not answer this. ${reason}`.trim();
  return `<${TAG}>\n${JSON.stringify([{ answer, question: asked.title, questionItemId: id }])}\n</${TAG}>`;
}

/** The ids of the questions that an item answers. */
export function answeredBy(item: unknown): string[] {
  const parts = prompt.safeParse(item).data?.content ?? [];
  return parts.flatMap(({ text }) => repliesIn(text)).map(({ questionItemId }) => questionItemId);
}

/** Any other prompt stays as it is. */
export function inPlainWords(text: string): string {
  const said = repliesIn(text).map(({ question, answer }) => `${question} ${answer}`);
  return said.join('\n') || text;
}

function repliesIn(text: string): z.infer<typeof reply>[] {
  const body = REPLY.exec(text)?.[1];
  return body === undefined ? [] : listOf(reply).parse(parseJson(body));
}
