import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'toml';
import untildify from 'untildify';
import * as z from 'zod';
import { codeOf, messageOf, NexusError } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';
import { decodeUtf8 } from '../system/decode.js';
import { describeIssues, respell } from './toml-issues.js';

// The parser reports a position in one of two shapes.
const position = z.union([
  z.object({ line: z.number() }),
  z
    .object({ location: z.object({ start: z.object({ line: z.number() }) }) })
    .transform(({ location }) => location.start),
]);

/** Reads a TOML file that a person wrote. A `bad_file` error names the file, and each faulty line and key. */
export function readTomlFile<T>(path: string, schema: z.ZodType<T>): T {
  const text = readText(path);
  const { data, error } = schema.safeParse(respell(parseToml(path, text), schema), { reportInput: true });
  if (!error) return data;
  const faults = describeIssues(error.issues, schema, text);
  throw new NexusError('bad_file', faults.map(({ line, message }) => `${path}:${line}: ${message}`).join('\n'));
}

/** For a file that does not parse. One that cannot be read at all mentions nothing. */
export function mentions(path: string, pattern: RegExp): boolean {
  try {
    return pattern.test(readText(path));
  } catch {
    return false;
  }
}

/** A path as a file means it: `~` is the home directory, and a relative path starts at the file. */
export function pathFromFile(file: string, path: string): string {
  return resolve(dirname(file), untildify(path));
}

function readText(path: string): string {
  const refuse = (why: string): never => {
    throw new NexusError('bad_file', `${path}: ${why}`);
  };
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > LIMITS.fileBytes) throw new Error(`it is over the limit of ${LIMITS.fileBytes / 1024} KiB`);
    bytes = readFileSync(path);
  } catch (error) {
    const why = codeOf(error) === 'ENOENT' ? 'it is missing, or a broken link' : messageOf(error);
    return refuse(`Cannot read it: ${why}.`);
  }
  return decodeUtf8(bytes) ?? refuse('It is not UTF-8 text. Save it as UTF-8.');
}

function parseToml(path: string, text: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    const line = position.safeParse(error).data?.line ?? 1;
    const shown = text.split('\n')[line - 1]?.trim().slice(0, 80) ?? '';
    throw new NexusError('bad_file', `${path}:${line}: This is not valid TOML: ${shown} (${causeOf(error)})`);
  }
}

/** The parser lists every token that it would have taken. What it found is the useful part, and may be invisible. */
function causeOf(error: unknown): string {
  const found = /but (.*) found\.$/s.exec(messageOf(error))?.[1];
  if (found === undefined) return messageOf(error);
  return `unexpected ${found.replace(/[^ -~]/gu, (odd) => `U+${odd.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`)}`;
}
