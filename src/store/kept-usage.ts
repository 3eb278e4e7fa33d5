// The use of turns whose records have gone. A turn may be here twice, or in a record too, so readers count it once.
import * as z from 'zod';
import { paths } from '../install/home.js';
import { usage } from '../protocol/row.js';
import { parseJson } from '../system/json.js';
import { toFrame } from '../transport/framing.js';
import { AppendFile } from './append-file.js';
import { linesForward } from './lines.js';
import { checkRecordFormat } from './record.js';

const usedTurn = z.object({
  turn: z.number(),
  at: z.string(),
  usage: usage.optional(),
  /** Its record has no end for it yet. */
  unended: z.enum(['running', 'killed']).optional(),
});

const account = z.object({
  sessionId: z.string(),
  /** A task may start its author afresh under the same session id. */
  createdAt: z.string(),
  name: z.string().nullable(),
  project: z.string().nullable(),
  task: z.string().nullable(),
  turns: z.array(usedTurn),
});

export type UsedTurn = z.infer<typeof usedTurn>;
export type Account = z.infer<typeof account>;

/** It is on disk when this returns. */
export function keepAccount(home: string, kept: Account): void {
  if (kept.turns.length === 0) return;
  const file = new AppendFile(paths.keptUsage(home));
  checkRecordFormat(file.path);
  file.append(toFrame(kept), { sync: true });
  file.close();
}

/** Oldest first, with undefined for the header and for a damaged line. */
export function* keptAccounts(home: string): Generator<Account | undefined> {
  checkRecordFormat(paths.keptUsage(home));
  for (const { text } of linesForward(paths.keptUsage(home))) yield account.safeParse(parseJson(text)).data;
}
