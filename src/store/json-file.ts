import { existsSync, readFileSync, renameSync } from 'node:fs';
import { basename } from 'node:path';
import type * as z from 'zod';
import { parseJson } from '../system/json.js';
import { damagedPath } from './damaged.js';
import { replaceFile } from './durable.js';
import { HEADER, refuseNewerFormat } from './format.js';

/** Undefined if it is missing or damaged. A damaged one is set aside, with `kind` before its name. */
export function readJsonFile<T>(home: string, path: string, schema: z.ZodType<T>, kind = ''): T | undefined {
  if (!existsSync(path)) return undefined;
  const stored = parseJson(readFileSync(path, 'utf8'));
  refuseNewerFormat(stored, path);
  const { data } = schema.safeParse(stored);
  if (!data) renameSync(path, damagedPath(home, kind + basename(path)));
  return data;
}

/** It is on disk, with its format, when this returns. */
export function writeJsonFile(path: string, content: object, indent?: number): void {
  replaceFile(path, [`${JSON.stringify({ ...HEADER, ...content }, null, indent)}\n`]);
}
