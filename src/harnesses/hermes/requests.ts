// What Hermes asks, in Nexus's shape, and a person's answer in Hermes's.
import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import type { Answer, Asked, Question } from '../../protocol/request.js';
import { listOf, maybe, text } from '../shared/lenient.js';

const question = z.object({
  question: z.string(),
  choices: listOf(z.string()),
  multi_select: z.boolean().catch(false),
});

/** The fields that we read, of all kinds of request together. */
export const request = question.extend({
  id: text,
  request_id: text,
  command: z.string().catch(''),
  description: text,
  pattern_key: text,
  question: text,
  /** Only later versions ask several at once. */
  questions: listOf(question.extend({ qid: z.string() })),
  env_var: maybe(z.string().min(1)),
});
export type Request = z.infer<typeof request>;

/** An MCP server's request for consent comes as an approval of its message, and Hermes remembers no answer to it. */
const CONSENT = 'mcp_elicitation';

/** What Hermes's choice `session` allows: whatever trips the same rules as the command that it describes so. */
export function grantFor(description: string | undefined): string {
  return description ? `whatever Hermes flags as "${description}"` : 'whatever Hermes flags for the same reason';
}

export function readApproval({ command, description, pattern_key, choices }: Request): Asked {
  if (pattern_key === CONSENT) return { kind: 'permission', title: command, text: description };
  const always = choices.includes('session') ? grantFor(description) : undefined;
  return { kind: 'permission', title: `shell: ${command}`, command, text: description, always };
}

export function readClarify(asked: Request): Asked | undefined {
  const single = asked.question === undefined ? [] : [{ ...asked, question: asked.question }];
  const questions = (asked.questions.length > 0 ? asked.questions : single).map(readQuestion);
  return questions[0] && { kind: 'question', title: questions[0].text, questions };
}

function readQuestion({ question: text, choices, multi_select }: z.infer<typeof question>): Question {
  return { text, options: choices.map((label) => ({ label })), multiple: multi_select, free: true };
}

/** Never the choice `always`, which Hermes writes to config.yaml. */
export function approvalResult({ allow, always }: Answer): JsonObject {
  return { choice: allow ? (always ? 'session' : 'once') : 'deny' };
}

/** An empty answer dismisses one question, and no answers dismiss several. */
export function clarifyResult({ questions, multi_select }: Request, { allow, answers = [] }: Answer): JsonObject {
  const spell = (multiple: boolean, chosen: string[] = []): string =>
    multiple ? JSON.stringify(chosen) : (chosen[0] ?? '');
  if (questions.length === 0) return { answer: allow ? spell(multi_select, answers[0]) : '' };
  const each = questions.map(({ qid, multi_select }, index) => [qid, spell(multi_select, answers[index])] as const);
  return allow ? { answers: Object.fromEntries(each) } : {};
}

/** Hermes's answers have no field for a reason, but a steer goes to the model with the next tool result. */
export function steerFor(reason: string): string {
  return `I refused that. The reason: ${reason}`;
}

/** How the TUI's transcript tells of an answer that was given elsewhere. */
export function noteOf({ kind, title }: Asked, { allow, always, reason, answers }: Answer): string {
  const because = reason ? `\n${reason}` : '';
  if (!allow) return `${kind === 'question' ? 'Dismissed' : 'Denied'} through Nexus: ${title}${because}`;
  if (answers) return `Answered through Nexus: ${title}\n${answers.map((chosen) => chosen.join(', ')).join('\n')}`;
  return `Allowed ${always ? 'for this session' : 'once'} through Nexus: ${title}`;
}
