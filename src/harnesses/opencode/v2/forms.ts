import * as z from 'zod';
import { NexusError } from '../../../protocol/errors.js';
import type { Asked, Question } from '../../../protocol/request.js';
import { listOf, maybe, text } from '../../shared/lenient.js';

const field = z
  .object({
    key: z.string(),
    type: z.string(),
    title: text,
    description: text,
    options: listOf(z.object({ value: z.string(), label: z.string(), description: text })),
    /** It takes other text than its options. */
    custom: maybe(z.boolean()),
    /** The page that an `external` field sends the person to. */
    url: text,
    /** It is asked only after certain answers to other fields. */
    when: listOf(z.unknown()),
  })
  .catch({ key: '', type: 'unknown', options: [], when: [] });

/** The `question` tool makes one, as do the first web search and an MCP server that wants input. */
export const form = z.object({
  id: z.string(),
  sessionID: z.string(),
  title: z.string().catch('A question'),
  metadata: maybe(z.object({ kind: text, message: text })),
  fields: z.array(field).catch([]),
});

export type Form = z.infer<typeof form>;
type Field = z.infer<typeof field>;
type Value = string | string[] | number | boolean;

const ANSWERABLE = ['string', 'multiselect', 'boolean', 'number', 'integer'];
const [YES, NO] = ['Yes', 'No'];

/** Undefined for a form that is not a plain list of questions, such as a login in the browser. */
export function askedForm({ title, metadata, fields }: Form): Asked | undefined {
  if (!fields.every(({ type, when }) => ANSWERABLE.includes(type) && when.length === 0)) return undefined;
  const questions = fields.map(questionOf);
  if (!questions[0]) return undefined;
  return {
    kind: 'question',
    title: questions[0].text,
    text: metadata?.message && `${title}: ${metadata.message}`,
    questions,
    // The other askers drop it.
    takesReason: metadata?.kind === 'question',
  };
}

export function describeForm({ title, metadata, fields: [first] }: Form): string {
  return [title, metadata?.message ?? first?.description, first?.url].filter(Boolean).join(': ');
}

export function fillIn({ fields }: Form, answers: string[][]): Record<string, Value> {
  return Object.fromEntries(fields.map((each, index) => [each.key, valueOf(each, answers[index] ?? [])]));
}

function questionOf({ key, type, title, description, options, custom = false }: Field): Question {
  const text = description ?? title ?? key;
  if (type === 'boolean') return { text, options: [{ label: YES }, { label: NO }], multiple: false, free: false };
  return {
    text,
    options: options.map(({ label, description }) => ({ label, description })),
    multiple: type === 'multiselect',
    free: custom || options.length === 0,
  };
}

function valueOf(asked: Field, chosen: string[]): Value {
  const values = chosen.map((label) => asked.options.find((option) => option.label === label)?.value ?? label);
  const [value = ''] = values;
  if (asked.type === 'multiselect') return values;
  if (asked.type === 'boolean') return value === YES;
  if (asked.type === 'string') return value;
  if (value.trim() && Number.isFinite(Number(value))) return Number(value);
  throw new NexusError('bad_usage', `"${questionOf(asked).text}" takes a number.`);
}
