import * as z from 'zod';
import { paths } from '../install/home.js';
import { readJsonFile, writeJsonFile } from './json-file.js';

const spends = z.record(z.string(), z.object({ tokens: z.number(), costUsd: z.number() }));
const content = z.object({
  /** By session id, how much of that agent's total is in the accounts. They are written together, so a kill counts nothing twice. */
  counted: spends,
  accounts: spends,
});

/** What budgets are measured against. */
export type SpendCounts = z.infer<typeof content>;

export function readSpendCounts(home: string): SpendCounts | undefined {
  return readJsonFile(home, paths.budgets(home), content);
}

export function writeSpendCounts(home: string, counts: SpendCounts): void {
  writeJsonFile(paths.budgets(home), counts);
}
