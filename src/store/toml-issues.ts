import * as z from 'zod';
import { didYouMean } from '../text/suggest.js';

type Path = PropertyKey[];

/** Turns zod's issues with a TOML file into sentences, each with the line of its key. */
export function describeIssues(
  found: z.core.$ZodIssue[],
  schema: z.ZodType,
  text: string,
): { line: number; message: string }[] {
  const at = (path: Path, message: string): { line: number; message: string } => ({
    line: lineOf(text, path),
    message,
  });
  const issues = found.flatMap(withinUnion);
  // A misspelt key is also a missing one; the spelling is the cause.
  const unknown = issues.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue : []));
  const misspelt = unknown.flatMap(({ path, keys }) => {
    const valid = keysAt(schema, path);
    const hint = (key: string): string =>
      didYouMean(key, valid) ||
      (isPlainAtTop(schema, key) ? ' Move it above the first table.' : ` The keys here are ${valid.join(', ')}.`);
    return keys.map((key) => at([...path, key], `Unknown key "${dotted([...path, key])}".${hint(key)}`));
  });
  const others = issues.flatMap((issue) => {
    const key = `"${dotted(issue.path)}"`;
    if (issue.code === 'unrecognized_keys') return [];
    if (issue.input !== undefined) {
      const { message } = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue) : issue;
      return at(issue.path, `${key}: ${inTomlTerms(message)}`);
    }
    const explained = unknown.some(({ path }) => dotted(path) === dotted(issue.path.slice(0, -1)));
    return explained ? [] : at(issue.path, `The key ${key} is missing.`);
  });
  return [...misspelt, ...others].sort((a, b) => a.line - b.line);
}

/** A setting has "_" where the flag and the team key of the same name have "-", so every file takes both. */
export function respell(value: unknown, schema: z.ZodType, path: Path = []): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const table = value as Record<string, unknown>;
  for (const key of Object.keys(table)) {
    const own = /[-_]/.test(key) ? keysAt(schema, path).find((valid) => hyphened(valid) === hyphened(key)) : undefined;
    respell(table[key], schema, [...path, own ?? key]);
    if (own === undefined || Object.hasOwn(table, own)) continue;
    table[own] = table[key];
    Reflect.deleteProperty(table, key);
  }
  return table;
}

function hyphened(key: PropertyKey | undefined): string {
  return String(key).replaceAll('_', '-');
}

/** For a key that takes several types: the issues of the one that was meant, or else which they are. */
function withinUnion(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const wanted = ([first]: z.core.$ZodIssue[]): string | undefined =>
    first?.code === 'invalid_type' && first.path.length === 0 ? first.expected : undefined;
  const meant = issue.errors.find((issues) => !wanted(issues));
  if (meant) return meant.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
  return [{ ...issue, message: `expected ${issue.errors.map(wanted).join(' or ')}` }];
}

function inTomlTerms(message: string): string {
  return message
    .replace(/^Invalid (input|option): /, '')
    .replace(/(?<=expected |received |or )(record|object)\b/g, 'table')
    .replace(/\.?$/, '.');
}

function dotted(path: Path): string {
  return path.map(String).join('.');
}

/** A line that is added at the end of a file lands in its last table. */
function isPlainAtTop(schema: z.ZodType, key: string): boolean {
  const field: unknown = schema instanceof z.ZodObject && schema.shape[key];
  const inner = field instanceof z.ZodOptional ? field.unwrap() : field;
  return inner instanceof z.ZodString || inner instanceof z.ZodEnum;
}

function keysAt(schema: z.core.$ZodType, path: Path): string[] {
  if (schema instanceof z.ZodEnum) return schema.options.map(String);
  if (schema instanceof z.ZodRecord) return keysAt(path.length > 0 ? schema.valueType : schema.keyType, path.slice(1));
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path));
  if (schema instanceof z.ZodObject) {
    const shape: Record<string, z.core.$ZodType> = schema.shape;
    const inner = shape[String(path[0])];
    return path.length > 0 && inner ? keysAt(inner, path.slice(1)) : Object.keys(shape);
  }
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return wraps ? keysAt(schema.unwrap(), path) : [];
}

/** The parser keeps no positions, so this finds the table header or key line that shares most of the path. */
function lineOf(text: string, path: Path): number {
  const split = (key: string): string[] => key.split('.').map((part) => part.trim().replace(/^["']|["']$/g, ''));
  let table: string[] = [];
  let best = { line: 1, shared: 0 };
  for (const [index, line] of text.split('\n').entries()) {
    const [, header, key] = /^\s*(?:\[+([^\]]+)\]|([^=#]+)=)/.exec(line) ?? [];
    if (header) table = split(header);
    const here = key ? [...table, ...split(key)] : table;
    const differs = path.findIndex((part, depth) => hyphened(here[depth]) !== hyphened(part));
    const shared = differs === -1 ? path.length : differs;
    if (shared > best.shared) best = { line: index + 1, shared };
  }
  return best.line;
}
