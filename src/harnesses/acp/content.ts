// A content block of ACP as text, which is all that the record holds.
import * as z from 'zod';
import { maybe, text } from '../shared/lenient.js';

const block = z.object({
  type: text,
  text,
  name: text,
  uri: text,
  mimeType: text,
  resource: maybe(z.object({ text, uri: text, mimeType: text })),
});

/** What is no text gets lines of its own, which name it. */
export function textOf(content: unknown): string | undefined {
  const { type, text, name, resource, ...rest } = block.safeParse(content).data ?? {};
  if (text !== undefined || type === undefined || type === 'text') return text;
  const { uri, mimeType } = resource ?? rest;
  const place = uri?.startsWith('data:') ? undefined : uri;
  const about = [...new Set([name, place, mimeType])].filter(Boolean).join(', ');
  return `\n[${about ? `${type}: ${about}` : type}]\n${resource?.text === undefined ? '' : `${resource.text}\n`}`;
}
