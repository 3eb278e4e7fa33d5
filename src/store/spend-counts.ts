import { existsSync, readFileSync, renameSync } from 'node:fs';
import * as z from 'zod';
import { paths } from '../install/home.js';
import { parseJson } from '../system/json.js';
import { toFrame } from '../transport/framing.js';
import { damagedPath } from './damaged.js';
import { replaceFile } from './durable.js';
import { HEADER, refuseNewerFormat } from './format.js';

const spends = z.record(z.string(), z.object({ tokens: z.number(), costUsd: z.number() }));
const content = z.object({
  /** By session id, how much of that agent's total is in the accounts. They are written together, so a kill counts nothing twice. */
  counted: spends,
  accounts: spends,
});

/** What budgets are measured against. */
export type SpendCounts = z.infer<typeof content>;

export function readSpendCounts(home: string): SpendCounts | undefined {
  const path = paths.budgets(home);
  if (!existsSync(path)) return undefined;
  const stored = parseJson(readFileSync(path, 'utf8'));
  refuseNewerFormat(stored, path);
  const { data } = content.safeParse(stored);
  if (!data) renameSync(path, damagedPath(home, 'budgets.json'));
  return data;
}

export function writeSpendCounts(home: string, counts: SpendCounts): void {
  replaceFile(paths.budgets(home), [toFrame({ ...HEADER, ...counts })]);
}
