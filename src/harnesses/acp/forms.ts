// The forms of `elicitation/create`, as questions. A form is a flat JSON schema, and each field is one question.
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import type { Asked, Question } from '../../protocol/request.js';
import { listOf, maybe, text } from '../shared/lenient.js';
import type { OpenRequest } from './profile.js';

export const FORM_CANCELLED = { action: 'cancel' };

interface Choice {
  label: string;
  description?: string;
  /** Undefined leaves the field out. */
  value: unknown;
}

const YES_OR_NO: Choice[] = [
  { label: 'Yes', value: true },
  { label: 'No', value: false },
];
const SKIP: Choice = { label: 'Skip', description: 'Leave it empty', value: undefined };

const titled = listOf(z.object({ const: z.string(), title: text, description: text }));
const choices = z.object({ enum: listOf(z.string()), oneOf: titled, anyOf: titled });
const property = choices.extend({ type: text, title: text, description: text, items: maybe(choices) });

export const formRequest = z.object({
  mode: z.literal('form').optional(),
  message: z.string().catch(''),
  toolCallId: text,
  requestedSchema: z.object({ properties: jsonObject.catch({}), required: listOf(z.string()) }),
});

type Form = z.infer<typeof formRequest>;

interface Field extends Pick<z.infer<typeof property>, 'type' | 'title' | 'description'> {
  key: string;
  required: boolean;
  choices: Choice[];
  /** The key of the box beside it, for an answer in the person's own words. */
  other?: string;
}

export function readForm(form: Form): OpenRequest {
  const fields = withOtherBoxes(fieldsOf(form));
  return {
    asked: askedOf(form.message, fields),
    reply({ allow, answers = [] }) {
      if (!allow) return { action: 'decline' };
      const entries = fields.map((field, index) => entryOf(field, answers[index] ?? []));
      return { action: 'accept', content: Object.fromEntries(entries.filter(([, value]) => value !== undefined)) };
    },
  };
}

function fieldsOf({ requestedSchema: { properties, required } }: Form): Field[] {
  return Object.entries(properties).map(([key, raw]) => {
    const { type, title, description, items, ...own } = property.parse(jsonObject.catch({}).parse(raw));
    const choices = type === 'boolean' ? YES_OR_NO : choicesOf(items ?? own);
    return { key, type, title, description, choices, required: required.includes(key) };
  });
}

function choicesOf({ enum: plain, oneOf, anyOf }: z.infer<typeof choices>): Choice[] {
  return [
    ...plain.map((value) => ({ label: value, value })),
    ...[...oneOf, ...anyOf].map(({ const: value, title, description }) => ({
      label: title ?? value,
      description,
      value,
    })),
  ];
}

/** A form cannot say "or something else". So an optional choice is followed by a text field that is named after it. */
function withOtherBoxes(fields: Field[]): Field[] {
  const isBox = (box: Field | undefined, of: Field | undefined): boolean =>
    box?.type === 'string' &&
    !box.required &&
    box.choices.length === 0 &&
    of?.required === false &&
    of.choices.length > 0 &&
    box.key.startsWith(`${of.key}_`);
  return fields.flatMap((field, index) => {
    const next = fields[index + 1];
    if (isBox(field, fields[index - 1])) return [];
    if (isBox(next, field)) return { ...field, other: next?.key };
    return field.required ? field : { ...field, choices: [...field.choices, SKIP] };
  });
}

function askedOf(message: string, fields: Field[]): Asked {
  // Where the field asks the question, the message is only a heading.
  const isHeading = fields[0]?.description?.endsWith('?') && !message.endsWith('?');
  const isAlone = fields.length === 1 && message !== '' && !isHeading;
  const questions = fields.map((field) => {
    const own = field.description ?? field.title ?? field.key;
    return questionOf(field, isAlone ? [message, field.description].filter(Boolean).join('\n') : own);
  });
  const [first] = questions;
  // With no fields, it asks only for consent.
  if (!first) return { kind: 'permission', title: message, text: message };
  return { kind: 'question', title: first.text, questions, ...(!isAlone && message && { text: message }) };
}

function questionOf({ type, choices, other }: Field, text: string): Question {
  return {
    text,
    options: choices.map(({ label, description }) => ({ label, ...(description && { description }) })),
    multiple: type === 'array',
    free: other !== undefined || choices.every((choice) => choice === SKIP),
  };
}

function entryOf(field: Field, answer: string[]): [key: string, value: JsonObject[string]] {
  const { key, type, choices, other } = field;
  const chosen = choices.filter(({ label }) => answer.includes(label));
  const [words = ''] = answer;
  if (chosen.length === 0) return other ? [other, words] : [key, valueOf(field, words)];
  const values = chosen.map(({ value }) => value).filter((value) => value !== undefined);
  return [key, type === 'array' && values.length > 0 ? values : values[0]];
}

function valueOf({ key, title = key, type }: Field, words: string): unknown {
  if (type === 'array') return [words];
  if (type !== 'number' && type !== 'integer') return words;
  const value = words.trim() === '' ? NaN : Number(words);
  if (type === 'integer' ? Number.isInteger(value) : Number.isFinite(value)) return value;
  throw new NexusError('bad_usage', `"${title}" takes a ${type === 'integer' ? 'whole ' : ''}number. Answer again.`);
}
